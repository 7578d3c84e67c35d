"""Sets up the language model. Its key goes in `.env`, where its client will find it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sayso.cli.init.session import NotSetUpError, Session
from sayso.service import trying
from sayso.service.doctor import Finding
from sayso.service.settings import Settings, SettingsError
from sayso.service.settings.loading import variable_for
from sayso.service.settings.validation import validated

NONE = "none"

_KEY_PAGES = {
    "anthropic": "https://console.anthropic.com/settings/keys",
    "openai": "https://platform.openai.com/api-keys",
    "google": "https://aistudio.google.com/apikey",
    "groq": "https://console.groq.com/keys",
    "mistral": "https://console.mistral.ai/api-keys",
}
_SUGGESTED = {"Anthropic": "anthropic:claude-sonnet-5-5", "OpenAI": "openai:gpt-6.2-sol"}
_OLLAMA_URL, _OLLAMA_MODEL = "http://127.0.0.1:11434/v1", "qwen3:8b"
_SERVERS_KEY = variable_for("model_key")


@dataclass(frozen=True)
class _Model:
    name: str
    url: str | None
    keys: dict[str, str]
    """By variable."""


def ask(session: Session) -> None:
    about = "A language model works out what you want, and is sent your messages. Without one, basic mode answers."
    session.begin("Model", about)
    current = session.files.setting("model")
    if current and not session.wants(current, is_set_up=True):
        return
    ways: dict[str, Callable[[], None]] = {
        **{maker: partial(_settle, session, partial(_from_maker, session, it)) for maker, it in _SUGGESTED.items()},
        "A server of your own, such as Ollama": partial(_settle, session, partial(_own_server, session)),
    }
    if current:
        ways["None: basic mode"] = partial(set_up, session, NONE, None)
    ways["Leave it as it is" if current else "None: basic mode, which takes plain requests in English"] = lambda: None
    list(ways.values())[session.choose(list(ways), len(ways) - 1)]()


def set_up(session: Session, name: str, url: str | None) -> None:
    if name == NONE:
        _save(session, None, None, {})
        return
    if url is None and name == session.files.setting("model"):
        url = session.files.setting("model_url") or None
    try:
        _validated(session, name, url)
    except SettingsError as error:
        raise NotSetUpError(str(error)) from None  # asking again would not change a flag
    _settle(session, partial(_with_key, session, name, url))


def _from_maker(session: Session, suggested: str) -> _Model:
    current, maker = session.files.setting("model"), suggested.partition(":")[0]
    name = session.text("Model", current if current.startswith(f"{maker}:") else suggested)
    return _with_key(session, name if ":" in name else f"{maker}:{name}", None)


def _own_server(session: Session) -> _Model:
    stored = session.files.setting("model_url")
    url = session.text("Its address", stored or _OLLAMA_URL)
    return _with_key(session, session.text("Model", session.files.setting("model") if stored else _OLLAMA_MODEL), url)


def _validated(session: Session, name: str, url: str | None) -> Settings:
    if not name or (url is None and ":" not in name):
        raise SettingsError("Name the model as provider:name, or give the address of its server too.")
    values = {"home": session.files.home, "model": name, "model_url": url}
    return validated(Settings, values, called={"model_url": "The model's address"})


def _with_key(session: Session, name: str, url: str | None) -> _Model:
    if url := _validated(session, name, url).model_url:
        # One server's key is never sent to another.
        stored = session.files.setting("model_key") if url == session.files.setting("model_url").rstrip("/") else ""
        key = session.key("Its key", "Ollama needs no key. Another server may.", _SERVERS_KEY, stored)
        return _Model(name, url, {_SERVERS_KEY: key} if key else {})
    if (maker := name.partition(":")[0]) not in _KEY_PAGES:
        return _Model(name, None, {})  # its client finds its own credentials, and the check names any that it lacks
    variable = f"{maker.upper()}_API_KEY"
    source = f"Make a key at {_KEY_PAGES[maker]}. The check is one short conversation, which is charged for."
    key = session.needed_key("The model's key", source, variable, session.files.variables().get(variable, ""))
    return _Model(name, None, {variable: key})


def _settle(session: Session, gather: Callable[[], _Model]) -> None:
    model = session.settle(gather, partial(_check, session))
    _save(session, model.name, model.url, model.keys)


def _check(session: Session, model: _Model) -> list[Finding]:
    values = {"model": model.name, "model_url": model.url, "model_key": model.keys.get(_SERVERS_KEY)}
    if timeout := session.environment.get(variable_for("model_timeout")) or session.files.setting("model_timeout"):
        values["model_timeout"] = timeout
    return asyncio.run(trying.model(values, model.keys))


def _save(session: Session, name: str | None, url: str | None, keys: dict[str, str]) -> None:
    settings = {"model": name, "model_url": url}
    variables: dict[str, str | None] = dict(keys)
    if "model_key" in session.files.table():
        settings["model_key"] = variables.pop(_SERVERS_KEY, None)
    else:
        variables.setdefault(_SERVERS_KEY, None)
    session.files.set_settings(settings, variables)
    session.saved(name or "basic mode", {variable_for(it): value for it, value in settings.items()} | variables)
