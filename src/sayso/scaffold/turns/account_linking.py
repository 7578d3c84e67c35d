"""Links a user's own account at a provider.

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
from sayso.core.messages import Kind, Message
from sayso.core.proposal import BOOK
from sayso.kit import Failure, Mode, ProviderError, UserGrant
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.deps import Deps, Provider
from sayso.scaffold.planning import present, revisions
from sayso.scaffold.render.providers import blame
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Store

_LIFE = timedelta(minutes=10)
_UNFINISHED = "link "
_STATE_LENGTH = 26
_CODE_LENGTH = 8
_SANDBOX_TIMEOUT_SECONDS = 10


def linkable(deps: Deps) -> list[Provider]:
    return [provider for provider in deps.providers if provider.adapter.link]


async def link(work: UnitOfWork, words: str) -> None:
    """Start, given a provider's name, or finish, given a code."""
    if provider := _named(work.deps, words):
        await _begin(work, provider)
    elif re.fullmatch(r"\w{8}", words) and (held := work.deps.store.secrets_of(work.user).take(_hidden(words))):
        name, code = json.loads(held)
        await _finish(work, _named(work.deps, name), code)
    else:
        stale = "That is neither a provider's name nor a live code of yours. " * bool(words)
        work.say(Message(kind=Kind.ERROR if words else Kind.TEXT, body=stale + _standing(work)))


async def unlink(work: UnitOfWork, words: str) -> None:
    if (provider := _named(work.deps, words)) is None:
        work.say(Message(kind=Kind.ERROR, body=f"Say which, as in /unlink NAME. {_standing(work)}"))
        return
    work.deps.store.secrets_of(work.user).clear(provider.key)
    with work.edit() as tx:
        tx.append(facts.Linked(account=provider.key, linked=False))
        held = any(step.booking and step.venue == provider.venue for step in tx.state.open_steps())
        said = f"I've dropped the keys to your {provider.adapter.title} account."
        work.send(tx, Message(kind=Kind.TEXT, body=said + " I can't follow what is booked there without them." * held))


def come_back(deps: Deps, name: str, state: str, code: str) -> str | None:
    """The code for the user to type, if this state is one that we gave out for this provider and have not had back."""
    held = deps.store.secrets.take(_hidden(state))
    user, provider = json.loads(held) if held else (None, None)
    if user not in deps.store.users() or provider != name:
        return None
    short = deps.new_id(_CODE_LENGTH)
    deps.store.secrets_of(user).put(_hidden(short), json.dumps([name, code]), deps.clock() + _LIFE)
    return short


def void_unfinished(store: Store) -> None:
    """Drop every state and code that has been given out and not yet used."""
    for secrets in (store.secrets, *map(store.secrets_of, store.users())):
        secrets.clear(_UNFINISHED)


async def link_in_the_sandbox(work: UnitOfWork, provider: Provider) -> None:
    """Its accounts are made up, so nobody has to sign in."""
    invitation = _grant(provider).invitation(work.deps.new_id(_STATE_LENGTH), _return_url(work.deps, provider))
    try:
        answer = await work.deps.client.get(invitation, timeout=_SANDBOX_TIMEOUT_SECONDS)
        code = parse_qs(urlsplit(answer.headers["location"]).query)["code"][0]
    except (httpx2.HTTPError, KeyError):
        raise ProviderError(Failure.OUTAGE, "its sign-in page could not be reached") from None
    await _redeem(work, provider, code)


async def _begin(work: UnitOfWork, provider: Provider) -> None:
    deps, title = work.deps, provider.adapter.title
    if deps.public_url:
        state = deps.new_id(_STATE_LENGTH)
        deps.store.secrets.put(_hidden(state), json.dumps([work.user, provider.adapter.name]), work.now + _LIFE)
        invitation = _grant(provider).invitation(state, _return_url(deps, provider))
        steps = f"Sign in to {title} within 10 minutes, then send me the code that you are shown:"
        work.say(Message(kind=Kind.TEXT, body=f"{steps}\n{invitation}"))
    elif provider.account.mode is Mode.SANDBOX:
        await _finish(work, provider, None)
    else:
        lacking = f"To link {title}, whoever runs Sayso must set SAYSO_PUBLIC_URL and run `sayso serve` there."
        work.say(Message(kind=Kind.ERROR, body=lacking))


async def _finish(work: UnitOfWork, provider: Provider | None, code: str | None) -> None:
    if provider is None:
        raise ProviderError(Failure.SETUP, "that provider is no longer set up")
    try:
        await (_redeem(work, provider, code) if code else link_in_the_sandbox(work, provider))
    except ProviderError as error:
        cause = blame(work.deps, provider.venue, error.words)
        work.say(Message(kind=Kind.ERROR, body=f"{cause} Start again with /link {provider.adapter.name}."))
        return
    linked = f"Your {provider.adapter.title} account is linked."
    held_up = [
        it
        for it in work.state.open_steps()
        if it.search.setback and it.search.failure is Failure.UNLINKED and it.unbooked
    ]
    if step := next((step for step in reversed(held_up) if step.venue == provider.venue), None):
        await revisions.renew(work, step, BOOK)
        present.show(work, step.id, linked, prompted=False)
    else:
        work.say(Message(kind=Kind.TEXT, body=linked))


async def _redeem(work: UnitOfWork, provider: Provider, code: str) -> None:
    await operations.redeem(work, provider, _grant(provider), code, _return_url(work.deps, provider))
    work.log(facts.Linked(account=provider.key))


def _standing(work: UnitOfWork) -> str:
    linked = work.state.chat.linked
    each = (
        f"{it.adapter.title} is linked." if it.key in linked else f"/link {it.adapter.name} links {it.adapter.title}."
        for it in linkable(work.deps)
    )
    return " ".join(each) or "No provider here needs an account of yours."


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
