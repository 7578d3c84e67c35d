"""Checks each thing that Sayso needs, and says how to put it right. It only reads from providers."""

import asyncio
import os
import stat
from collections.abc import AsyncIterator, Iterator
from http import HTTPStatus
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
from sayso.scaffold.render import gaps
from sayso.scaffold.render.providers import blame
from sayso.service.settings import Settings, table_as
from sayso.service.wiring import App
from sayso.store import Store
from sayso.tool_servers import review
from sayso.tool_servers.servers import McpServers, Survey

_PATIENCE_SECONDS = 20
_ACCEPTED = "It accepts our credentials."
_SETTINGS_FILES = ("sayso.toml", ".env")


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    text: str
    cause: str = ""
    """The text without any advice about the settings' files, for settings that are not in them yet."""
    domains: tuple[str, ...] = ()
    """For a provider, those that the finding is about."""


async def examine(app: App, settings: Settings) -> AsyncIterator[Finding]:
    store = app.store.blocking  # nobody else is being served
    for finding in (*_settings(settings.home), *_database(app.deps, store, settings)):
        yield finding
    for finding in await examine_model(app, settings):
        yield finding
    for name in dict.fromkeys(provider.adapter.name for provider in app.deps.providers):
        for finding in await examine_provider(app.deps, store, name):
            yield finding
        for advice in _advice(app.deps, store, app.deps.named(name)[0]):
            yield Finding("note", name, advice)
    if lack := gaps.no_provider(app.deps, (it.domain.name for it in app.deps.unserved), to_the_operator=True):
        yield Finding("note", "providers", lack)
    if isinstance(servers := app.deps.tool_servers, McpServers):
        surveys = await asyncio.gather(*map(servers.try_survey, servers.servers))
        for name, survey in zip(servers.servers, surveys, strict=True):
            for finding in _tool_server(app, servers, name, survey):
                yield finding
    yield await examine_geocoder(app.deps)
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


async def examine_model(app: App, settings: Settings) -> list[Finding]:
    """Send the model what a chat would: the real instructions and tools, and a request that a domain suggests."""
    if (model := app.agent.model) is None:
        return [Finding("note", "model", "None is set, so basic mode answers. To use one, run sayso init.")]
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
        return [_failure("model", f"{model.name} {error.for_the_operator.rstrip('.')}.", fix)]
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


async def examine_provider(deps: Deps, store: Store, name: str) -> list[Finding]:
    """Check each thing that an account is used for. If it has some and is refused others, those are only noted."""
    by_probe: dict[object, list[Provider]] = {}
    for provider in deps.named(name):
        by_probe.setdefault(provider.adapter.probe, []).append(provider)
    outcomes = [(group, await _probe(deps, store, group[0])) for group in by_probe.values()]
    is_accepted = any(group[0].adapter.probe and error is None for group, error in outcomes)
    findings: dict[str, Finding] = {}  # by text, so that a refused key is said once
    for group, error in outcomes:
        finding = _about(deps, group, error, is_accepted=is_accepted)
        findings.setdefault(finding.text, finding._replace(domains=tuple(it.venue.domain for it in group)))
    return list(findings.values())


async def _probe(deps: Deps, store: Store, provider: Provider) -> ProviderError | None:
    """Run the adapter's probe, if it has one, and return any error with no secret in it."""
    if provider.adapter.probe is None or _lacks_payment(provider):
        return None
    http = RecordingHttp(deps.client, secrets=set(secrets_in(provider.account)))
    vault = ScopedVault(provider.key, http.secrets)
    vault.sync(store.secrets)
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await provider.adapter.probe(Call(provider.account, Values(), http, vault, vault, deps.clock()))
    except ProviderError as error:
        is_refused = bool(http.exchanges) and http.exchanges[-1].status == HTTPStatus.UNAUTHORIZED
        said = http.scrub(str(error)).removeprefix("it answered ").rstrip(".")
        detail = f"it refused the credentials ({said})" if is_refused else http.scrub(str(error))
        return ProviderError(error.failure, detail=detail)
    except TimeoutError:
        return ProviderError(Failure.OUTAGE, detail=f"it did not answer within {_PATIENCE_SECONDS} seconds")
    except (ValueError, LookupError, TypeError):
        return ProviderError(Failure.UNREADABLE, detail="it gave no answer that could be read")
    finally:
        vault.sync(store.secrets)
    return None


def _lacks_payment(provider: Provider) -> bool:
    return any(isinstance(field, PaymentField) for field in provider.adapter.fields) and not provider.account.payments


def _about(deps: Deps, group: list[Provider], error: ProviderError | None, *, is_accepted: bool) -> Finding:
    adapter, account = group[0].adapter, group[0].account
    name, domains = adapter.name, gaps.any_of([provider.venue.domain for provider in group])
    if any(map(_lacks_payment, group)):
        return Finding("FAIL", name, f"Nobody can pay. Add a [[providers.{name}.payments]] table.")
    if adapter.hand_off:
        return Finding("ok", name, f"For {domains}, it gives a link or a number, and books nothing.")
    if adapter.probe is None:
        return Finding("ok", name, f"For {domains}, its settings are in order ({account.mode}). It was not called.")
    if error is None:
        passed = "accepts our credentials" if any(secrets_in(account)) else "answers"
        return Finding("ok", name, f"For {domains}, it {passed} ({account.mode}).")
    cause = blame(deps, group[0].venue, str(error))
    if error.failure is not Failure.SETUP:
        return _failure(name, cause, "its address, and the network")
    if is_accepted:
        return Finding("note", name, f"This account cannot book {domains}. {cause}")
    return _failure(name, cause, f"[providers.{name}] in sayso.toml")


def _failure(subject: str, cause: str, to_check: str) -> Finding:
    return Finding("FAIL", subject, f"{cause} Check {to_check}.", cause)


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


def _tool_server(app: App, servers: McpServers, name: str, survey: Survey | ProviderError) -> Iterator[Finding]:
    server = servers.servers[name]
    if isinstance(survey, Survey):
        usable = [tool for tool in survey.listed if survey.accepted(tool)]
        reads = len(set(usable) & set(server.read_only))
        yield Finding("ok", name, f"It answers. Tools that read: {reads}. Tools that write: {len(usable) - reads}.")
        yield from (Finding("note", name, warning) for warning in review.warnings(server, survey))
    else:
        wants_sign_in = survey.failure is Failure.UNLINKED
        cause = review.failure(server, survey, servers.last_stderr.get(name, ""))
        yield Finding("note" if wants_sign_in else "FAIL", name, cause)
        if wants_sign_in and not app.deps.public_url:
            yield Finding("FAIL", name, "Sign-ins need SAYSO_PUBLIC_URL.")
    if strangers := set(server.users) - {"*", *app.store.blocking.users()}:
        yield Finding("note", name, f"It names users who do not exist yet: {', '.join(sorted(strangers))}.")
    if app.agent.model is None:
        yield Finding("note", name, "Basic mode cannot use its tools. Set SAYSO_MODEL.")


async def examine_geocoder(deps: Deps) -> Finding:
    if deps.geocoder is None:
        return Finding(
            "note", "geocoder", "None is set, so only airports, pins and saved places are known. Run sayso init."
        )
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await deps.geocoder.search(RecordingHttp(deps.client), "Main Street", None)
    except (ProviderError, TimeoutError) as error:
        cause = str(error) or f"it did not answer within {_PATIENCE_SECONDS} seconds"
        return _failure("geocoder", f"The geocoder failed: {cause}.", "geocoder_url")
    return Finding("ok", "geocoder", "The sandbox's makes places up." if deps.geocoder.invents else "It answers.")


async def _channels(deps: Deps, settings: Settings) -> AsyncIterator[Finding]:
    if (table := settings.channels.get("telegram")) is not None:
        yield await examine_telegram(deps, table_as(telegram.Bot, table, "channels.telegram"))
    if (table := settings.channels.get("whatsapp")) is not None:
        yield await _whatsapp(deps, table_as(whatsapp.Number, table, "channels.whatsapp"))
    if deps.public_url and not deps.public_url.startswith("https://"):
        yield Finding("note", "web", "SAYSO_PUBLIC_URL is not https, so sign-ins can be read on the way.")


async def examine_telegram(deps: Deps, bot: telegram.Bot) -> Finding:
    problem = await telegram.check(deps, bot)
    return Finding("FAIL", "telegram", problem) if problem else Finding("ok", "telegram", _ACCEPTED)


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
