"""Connects to the language model that the settings name, or says why it cannot be used."""

import os
import re

from sayso.agent.reasoner import Reasoner
from sayso.service.settings import Settings
from sayso.service.settings.validation import SettingsError, suggestion

_MAKERS = ("anthropic", "openai", "google", "groq", "mistral", "bedrock")


def hosted_model(settings: Settings) -> Reasoner | None:
    """Return the model that the settings name, or None for basic mode."""
    if settings.model is None:
        return None
    from sayso.agent import hosted

    maker = settings.model.partition(":")[0]
    variable = f"{maker.upper()}_API_KEY"
    makers_key = os.environ.get(variable, "")  # where the client will look, so this covers `.env` too
    if not settings.model_url and re.search(r"\s", makers_key):
        raise SettingsError(f"{variable} holds a space or a line ending, as it would from a file saved on Windows.")
    key = settings.model_key.get_secret_value() if settings.model_key else None
    try:
        return hosted.connect(settings.model, settings.model_url, key, settings.model_timeout)
    except hosted.ModelSetupError as error:
        advice = _advice_for_operator(str(error), maker, settings)
        raise SettingsError(f"SAYSO_MODEL is {settings.model!r}, which cannot be used. {advice}") from None


def _advice_for_operator(complaint: str, maker: str, settings: Settings) -> str:
    """Reword the library's complaint for an operator, because its own advice is for programmers."""
    if wanted := re.search(r"\w+_API_KEY", complaint):
        aside = " model_key is only for model_url." if settings.model_key else ""
        return f"Set {wanted[0]} in the environment, or in {settings.home / '.env'}.{aside}"
    return complaint if maker in _MAKERS else f"{complaint.rstrip('.')}.{suggestion(maker, _MAKERS)}"
