"""Checks each thing that Sayso needs, and says how to put it right. It only reads from providers."""

import asyncio
import os
import stat
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from sayso.agent import context_size
from sayso.agent.loop import instructions
from sayso.agent.reasoner import ContextError, Prompt, Reasoner, ReasonerError, first_prompt
from sayso.channels import telegram, whatsapp
from sayso.kit import Call, Failure, Mode, PaymentField, ProviderError, Values
from sayso.scaffold.adapter_calls.context import ScopedVault
from sayso.scaffold.adapter_calls.http import RecordingHttp, secrets_in
from sayso.scaffold.deps import Deps, Provider
from sayso.scaffold.render.providers import blame
from sayso.service.settings import Settings, table_as
from sayso.service.wiring import App
from sayso.store import Store

_PATIENCE_SECONDS = 20
_ACCEPTED = "It accepts our credentials."
_SETTINGS_FILES = ("sayso.toml", ".env")


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    text: str


async def examine(app: App, settings: Settings) -> AsyncIterator[Finding]:
    store = app.store.blocking  # nobody else is being served
    for finding in (*_settings(settings.home), *_database(app.deps, store, settings)):
        yield finding
    for finding in await _model(app, settings):
        yield finding
    for name in dict.fromkeys(provider.adapter.name for provider in app.deps.providers):
        provider = app.deps.named(name)[0]
        yield await _provider(app.deps, store, provider)
        for advice in _advice(app.deps, store, provider):
            yield Finding("note", name, advice)
    yield await _geocoder(app.deps)
    async for finding in _channels(app.deps, settings):
        yield finding


def _settings(home: Path) -> Iterator[Finding]:
    found = " and ".join(name for name in _SETTINGS_FILES if (home / name).exists())
    yield Finding("ok", "settings", f"The data folder is {home}, with {found or 'no sayso.toml'}.")
    for name in _SETTINGS_FILES:
        # Notepad adds .txt, and other programs read the working folder.
        for stray in (home / f"{name}.txt", Path(name)):
            if os.access(stray, os.R_OK) and stray.resolve() != (home / name).resolve():
                yield Finding("note", "settings", f"{stray.absolute()} is not read, as it is not {home / name}.")


def _database(deps: Deps, store: Store, settings: Settings) -> Iterator[Finding]:
    store.secrets.put("doctor", "was here", deps.clock())
    users = store.users()
    for user in users[:1]:
        store.state(user)  # proves the key
    yield Finding("ok", "database", f"It can be read and written, and has {len(users)} user{'s' * (len(users) != 1)}.")
    for path in (settings.home / name for name in ("sayso.key", *_SETTINGS_FILES)):
        if path.exists() and all(it.stat().st_mode & stat.S_IRWXO for it in (path, path.parent)):
            yield Finding("note", "database", f"Anyone on this machine can read {path}: chmod 600 it.")
    if count := len(store.due_checks.unresolved()):
        yield Finding("note", "database", f"{count} in recovery: see `sayso unresolved`.")


async def _model(app: App, settings: Settings) -> list[Finding]:
    """Send the model what a chat would: the real instructions and tools, and a request that a domain suggests."""
    if (model := app.agent.model) is None:
        return [Finding("note", "model", "None is set, so basic mode answers. To use one, set SAYSO_MODEL.")]
    examples = (example for provider in app.deps.providers for example in provider.adapter.domain.examples)
    prompt = first_prompt(instructions(), app.agent.toolbox.abridged, next(examples, "What have I got booked?"))
    try:
        context = await _context(model, prompt)  # first, since a prompt that was cut would explain any other fault
        thought = await model.think(prompt)
    except ContextError as error:
        return [Finding("FAIL", "model", f"{model.name} {error.for_the_operator}. {context_size.advice(prompt)}")]
    except ReasonerError as error:
        own_server = "model, model_key, model_timeout and model_url, which for most servers ends in /v1"
        fix = own_server if settings.model_url else "model, its provider's key and account, and the network"
        return [Finding("FAIL", "model", f"{model.name} {error.for_the_operator}. Check {fix}.")]
    if not thought.calls:
        text = f'{model.name} can call tools, but called none for "{prompt.message}". Try a larger model.'
        return [Finding("FAIL", "model", text), *context]
    return [Finding("ok", "model", f'{model.name} answers "{prompt.message}" with a tool call.'), *context]


async def _context(model: Reasoner, prompt: Prompt) -> list[Finding]:
    """Measure the context of a server that the operator may run. Raise `ContextError` if it is too small."""
    from sayso.agent.hosted import HostedModel

    if not (isinstance(model, HostedModel) and model.is_self_hosted):
        return []
    try:
        tokens = await context_size.measure(model.count_tokens, prompt)
    except ContextError:
        raise
    except ReasonerError as error:
        text = f"Its context was not measured, as it {error.for_the_operator}. {context_size.advice(prompt)}"
        return [Finding("note", "model", text)]
    return [Finding("ok", "model", f"Its context holds a long turn, of {tokens:,} tokens.")]


async def _provider(deps: Deps, store: Store, provider: Provider) -> Finding:
    adapter, account = provider.adapter, provider.account
    pays = any(isinstance(field, PaymentField) for field in adapter.fields)
    if pays and not account.payments:
        return Finding("FAIL", adapter.name, f"Nobody can pay. Add a [[providers.{adapter.name}.payments]] table.")
    if adapter.probe is None:
        return Finding("ok", adapter.name, f"Its settings are in order ({account.mode}). It was not called.")
    http = RecordingHttp(deps.client, secrets=set(secrets_in(account)))
    vault = ScopedVault(provider.key, http.secrets)
    vault.sync(store.secrets)
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await adapter.probe(Call(account, Values(), http, vault, vault, deps.clock()))
    except ProviderError as error:
        fix = (
            f"[providers.{adapter.name}] in sayso.toml"
            if error.failure is Failure.SETUP
            else "its address, and the network"
        )
        return Finding("FAIL", adapter.name, f"{blame(deps, provider.venue, http.scrub(str(error)))} Check {fix}.")
    except (TimeoutError, ValueError, LookupError, TypeError):
        return Finding(
            "FAIL", adapter.name, "It gave no answer that could be read. Check its address, and the network."
        )
    finally:
        vault.sync(store.secrets)
    return Finding("ok", adapter.name, f"It accepts our credentials ({account.mode}).")


def _advice(deps: Deps, store: Store, provider: Provider) -> Iterator[str]:
    adapter, account = provider.adapter, provider.account
    if account.mode is Mode.SANDBOX:
        return
    if (adapter.link or account.webhook_secret) and not deps.public_url:
        yield "Sign-ins and webhooks need SAYSO_PUBLIC_URL."
    if adapter.webhook and not account.webhook_secret:
        yield "With no webhook_secret, changes are noticed only by polling."
    if strangers := {user for grant in account.payments for user in grant.users} - {"*", *store.users()}:
        yield f"Its payments name users who do not exist: {', '.join(sorted(strangers))}."


async def _geocoder(deps: Deps) -> Finding:
    if deps.geocoder is None:
        return Finding(
            "note", "geocoder", "None is set, so only airports, pins and saved places are known. Set geocoder_url."
        )
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await deps.geocoder.search(RecordingHttp(deps.client), "Main Street", None)
    except (ProviderError, TimeoutError):
        return Finding("FAIL", "geocoder", "It gave no answer that could be read. Check geocoder_url.")
    return Finding("ok", "geocoder", "The sandbox's makes places up." if deps.geocoder.invents else "It answers.")


async def _channels(deps: Deps, settings: Settings) -> AsyncIterator[Finding]:
    if (table := settings.channels.get("telegram")) is not None:
        problem = await telegram.check(deps, table_as(telegram.Bot, table, "channels.telegram"))
        yield Finding("FAIL", "telegram", problem) if problem else Finding("ok", "telegram", _ACCEPTED)
    if (table := settings.channels.get("whatsapp")) is not None:
        yield await _whatsapp(deps, table_as(whatsapp.Number, table, "channels.whatsapp"))
    if deps.public_url and not deps.public_url.startswith("https://"):
        yield Finding("note", "web", "SAYSO_PUBLIC_URL is not https, so sign-ins can be read on the way.")


async def _whatsapp(deps: Deps, number: whatsapp.Number) -> Finding:
    if problem := await whatsapp.check(deps, number):
        return Finding("FAIL", "whatsapp", problem)
    if (subscription := await whatsapp.subscription(deps, number)) is None:
        doubt = "It does not say whether the app is subscribed to the business account. If no message arrives"
        return Finding("note", "whatsapp", f"{_ACCEPTED} {doubt}, POST {number.url}/WABA_ID/subscribed_apps.")
    if not subscription.exists:
        cause = "The app is not subscribed to the business account, so no message will arrive"
        return Finding("FAIL", "whatsapp", f"{cause}: POST {number.url}/{subscription.path} with the access token.")
    return Finding("ok", "whatsapp", f"{_ACCEPTED} The app is subscribed to the business account.")
