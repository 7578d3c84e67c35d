"""Exports the variables of `.env` that model clients need. They look for them only in `os.environ`."""

import os
from collections.abc import Mapping

# Prefixes of the names that pydantic-ai's providers and their SDKs read. HF_ is also for basic mode's embedding model.
_PROVIDER_PREFIXES = (
    "ALIBABA_", "ANTHROPIC_", "AWS_", "AZURE_", "CEREBRAS_", "CLOUDFLARE_", "CLOUD_ML_", "CODEX_", "COPILOT_", "CO_",
    "CRUSOE_", "DASHSCOPE_", "DEEPSEEK_", "FIREWORKS_", "GEMINI_", "GITHUB_API_KEY", "GITHUB_COPILOT_", "GOOGLE_",
    "GROQ_", "HEROKU_INFERENCE_", "HF_", "HUGGINGFACE_", "HUGGING_FACE_", "META_", "MISTRAL_", "MOONSHOTAI_", "NEBIUS_",
    "OLLAMA_", "OPENAI_", "OPENROUTER_", "OTARI_", "OVHCLOUD_", "PAIG_", "PYDANTIC_AI_", "SAMBANOVA_", "SNOWFLAKE_",
    "STAV_", "SYSTEM_ONE_", "TOGETHER_", "TYPESAFE_", "VERCEL_", "VLLM_", "XAI_", "ZAI_",
)  # fmt: skip
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_TRUSTED_ROOTS = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")

_exported: dict[str, str] = {}


def is_needed(variable: str) -> bool:
    """Say whether a model's client reads this variable. A proxy's name is often written in lower case."""
    return variable.startswith(_PROVIDER_PREFIXES) or variable.upper() in _PROXIES or variable in _TRUSTED_ROOTS


def export(variables: Mapping[str, str]) -> None:
    """Add those that a model's client needs to `os.environ`, unless they are set there."""
    for variable, value in variables.items():
        if is_needed(variable) and not os.environ.get(variable):
            os.environ[variable] = _exported[variable] = value


def restore() -> None:
    """Remove what `export` added, or one data folder's keys would pass for the environment's and win over another's."""
    while _exported:
        variable, value = _exported.popitem()
        if os.environ.get(variable) == value:
            del os.environ[variable]
