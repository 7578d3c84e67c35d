"""Links a user's own account at a provider, or at a tool server.

The provider sends their browser back to us with a state that works once. That page only shows a short code, and the
link is made when the code is typed into the chat that asked. So a forwarded link cannot tie up somebody else's account.
"""

import hashlib
import json
import re
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import httpx2

from sayso.core import entries as facts
from sayso.core.outside import ToolServer, ToolServers, linkable_for
from sayso.core.proposal import BOOK
from sayso.kit import Failure, Mode, ProviderError, UserGrant
from sayso.scaffold.adapter_calls import reference
from sayso.scaffold.deps import Deps, Provider
from sayso.scaffold.planning import present, revisions
from sayso.scaffold.render import commands
from sayso.scaffold.render.text import plain
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Store, Transaction

_LIFE = timedelta(minutes=10)
_UNFINISHED = "link "
_STATE_LENGTH = 26
_CODE_LENGTH = 8
_VERIFIER_LENGTH = 52  # PKCE takes 43 to 128 characters, and advises 256 bits
_SANDBOX_TIMEOUT_SECONDS = 10


async def link(work: UnitOfWork, words: str) -> None:
    """Start linking, given a provider's name, or finish, given a code."""
    if provider := _named(work.deps, words):
        await _begin(work, provider)
    elif found := _tool_server(work, words):
        await _begin_at_server(work, *found)
    elif re.fullmatch(r"\w{8}", words) and (
        held := await work.store.write_secrets(lambda _, own: own.take(_hidden(words)))
    ):
        name, *sign_in = json.loads(held)
        if found := _tool_server(work, name):
            await _finish_at_server(work, *found, returned_to=sign_in[0])
        else:
            await _finish(work, _named(work.deps, name), *sign_in)
    else:
        await work.say(commands.accounts(work.deps, work.state, _linkable_servers(work), after_a_bad_code=bool(words)))


async def unlink(work: UnitOfWork, words: str) -> None:
    if provider := _named(work.deps, words):
        await work.store.write_secrets(lambda _, own: own.clear(provider.key))
        await work.edit(_log_unlinked, provider)
    elif found := _tool_server(work, words):
        servers, server = found
        await servers.unlink(server.name, work.user)
        await work.log(facts.Linked(account=server.key, linked=False))
        await work.say(commands.unlinked(server.name, has_bookings=False))
    else:
        await work.say(commands.accounts(work.deps, work.state, _linkable_servers(work), to_unlink=True))


def _log_unlinked(work: UnitOfWork, tx: Transaction, provider: Provider) -> None:
    tx.append(facts.Linked(account=provider.key, linked=False))
    has_bookings = any(step.booking and step.venue == provider.venue for step in tx.state.open_steps())
    work.send(tx, commands.unlinked(provider.adapter.title, has_bookings=has_bookings))


def come_back(store: Store, deps: Deps, name: str, state: str, code: str) -> str | None:
    """Return the code for the user to type, if we gave this state out for this provider and have not had it back."""
    held = store.secrets.take(_hidden(state))
    user, provider, *verifier = json.loads(held) if held else (None, None)  # an earlier release stored no verifier
    if user not in store.users() or provider != name:
        return None
    short = deps.new_id(_CODE_LENGTH)
    store.secrets_of(user).put(_hidden(short), json.dumps([name, code, *verifier]), deps.clock() + _LIFE)
    return short


def void_unfinished(store: Store) -> None:
    """Drop every state and code that has been given out and not yet used."""
    for secrets in (store.secrets, *map(store.secrets_of, store.users())):
        secrets.clear(_UNFINISHED)


async def link_in_the_sandbox(work: UnitOfWork, provider: Provider) -> None:
    """Link an account without a sign-in, since the sandbox's are made up."""
    state, verifier = work.deps.new_id(_STATE_LENGTH), work.deps.new_id(_VERIFIER_LENGTH)
    invitation = _grant(provider).invitation(state, _return_url(work.deps, provider), verifier)
    try:
        answer = await work.deps.client.get(invitation, timeout=_SANDBOX_TIMEOUT_SECONDS)
        code = parse_qs(urlsplit(answer.headers["location"]).query)["code"][0]
    except (httpx2.HTTPError, KeyError):
        raise ProviderError(Failure.OUTAGE, "its sign-in page could not be reached") from None
    await _redeem(work, provider, code, verifier)


async def _expect_back(work: UnitOfWork, state: str, name: str, *verifier: str) -> None:
    """Store whose sign-in a state is, for `come_back` to read."""
    whose = json.dumps([work.user, name, *verifier])
    await work.store.write_secrets(lambda shared, _: shared.put(_hidden(state), whose, work.now + _LIFE))


async def _begin(work: UnitOfWork, provider: Provider) -> None:
    if work.deps.public_url:
        state, verifier = work.deps.new_id(_STATE_LENGTH), work.deps.new_id(_VERIFIER_LENGTH)
        await _expect_back(work, state, provider.adapter.name, verifier)
        invitation = _grant(provider).invitation(state, _return_url(work.deps, provider), verifier)
        await work.say(commands.sign_in(provider.adapter.title, invitation))
    elif provider.account.mode is Mode.SANDBOX:
        await _finish(work, provider, None)
    else:
        await work.say(commands.sign_in(provider.adapter.title, None))


async def _finish(work: UnitOfWork, provider: Provider | None, code: str | None, verifier: str = "") -> None:
    if provider is None:
        raise ProviderError(Failure.SETUP, "that provider is no longer set up")
    try:
        await (_redeem(work, provider, code, verifier) if code else link_in_the_sandbox(work, provider))
    except ProviderError as error:
        await work.say(commands.not_linked(work.deps, provider, error.words))
        return
    set_back = (
        it for it in work.state.open_steps() if it.unbooked and it.search.setback and it.venue == provider.venue
    )
    if held_up := [step for step in set_back if step.search.failure is Failure.UNLINKED]:
        await revisions.renew(work, held_up[-1], BOOK)
        await present.volunteer(work, held_up[-1].id, commands.linked(provider.adapter.title))
    else:
        await work.say(plain(commands.linked(provider.adapter.title)))


async def _redeem(work: UnitOfWork, provider: Provider, code: str, verifier: str) -> None:
    await reference.redeem(work, provider, _grant(provider), code, _return_url(work.deps, provider), verifier)
    await work.log(facts.Linked(account=provider.key))


async def _begin_at_server(work: UnitOfWork, servers: ToolServers, server: ToolServer) -> None:
    if not work.deps.public_url:
        await work.say(commands.sign_in(server.name, None))
        return
    try:
        invitation, state = await servers.begin_link(
            server.name, work.user, f"{work.deps.public_url}/link/{server.name}"
        )
    except ProviderError as error:
        await work.say(commands.server_not_linked(server, error.words))
        return
    await _expect_back(work, state, server.name)
    await work.say(commands.sign_in(server.name, invitation))


async def _finish_at_server(work: UnitOfWork, servers: ToolServers, server: ToolServer, returned_to: str) -> None:
    try:
        await servers.finish_link(server.name, work.user, returned_to)
    except ProviderError as error:
        await work.say(commands.server_not_linked(server, error.words))
        return
    await work.log(facts.Linked(account=server.key))
    await work.say(plain(commands.linked(server.name)))


def _linkable_servers(work: UnitOfWork) -> list[ToolServer]:
    return linkable_for(work.deps.tool_servers, work.user)


def _tool_server(work: UnitOfWork, name: str) -> tuple[ToolServers, ToolServer] | None:
    server = next((it for it in _linkable_servers(work) if it.name.casefold() == name.casefold()), None)
    return (work.deps.tool_servers, server) if work.deps.tool_servers and server else None


def _named(deps: Deps, name: str) -> Provider | None:
    return next((provider for provider in deps.named(name) if provider.adapter.link), None)


def _grant(provider: Provider) -> UserGrant:
    if provider.adapter.link is None:
        raise ProviderError(Failure.INVALID, "it has no accounts to link")
    return provider.adapter.link(provider.account)


def _return_url(deps: Deps, provider: Provider) -> str:
    return f"{deps.public_url or 'http://127.0.0.1'}/link/{provider.adapter.name}"


def _hidden(token: str) -> str:
    return _UNFINISHED + hashlib.sha256(token.upper().encode(errors="replace")).hexdigest()
