"""Signing in with an invitation or a sign-in link, and signing out."""

import hmac
from dataclasses import replace

from starlette.responses import RedirectResponse, Response

from sayso.channels.web import coming_back, pages, sessions
from sayso.channels.web.guard import require_token
from sayso.channels.web.visit import RefusedError, Visit, reading
from sayso.core.entries import Joined
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound import invitations
from sayso.scaffold.inbound.inbox import Route
from sayso.store import Store

_QUEUE = "the sign-ins"
_SPENT = "This link has expired or been used. Send /signin in Telegram or WhatsApp, or ask whoever runs Sayso."


def first_run_link(store: Store, deps: Deps, user: str, zone: str, listening_at: str) -> str | None:
    """Make a link that signs the operator in, for as long as nobody has any way in."""
    if store.identities.kinds_in_use() - {invitations.INVITATION}:
        return None
    store.ensure_user(user, zone)
    if store.state(user).chat.welcome is False:
        return None
    return f"{deps.public_url or listening_at}/join/{invitations.invite(store, user, local=True)}"


@reading
def invitation(store: Store, visit: Visit) -> Response:
    """Show the page that a link leads to. Link previews fetch it, so it spends nothing."""
    code, back = visit.request.path_params["code"], coming_back.wanted(visit)
    invited = store.identities.owner(invitations.INVITATION, code)
    whose = invited or store.identities.owner(invitations.SIGN_IN, code)
    if whose is None and visit.secret:  # this browser may have spent it, and lost the answer
        whose = sessions.just_signed_in(store, sessions.secret_for_link(store, code, sessions.token_for(visit.secret)))
    if whose is None:
        raise RefusedError(404, _SPENT)
    secret = visit.secret or sessions.new_secret()  # a new one signs nobody in, and only ties the form to this browser
    moves = invited is not None and _moves_the_conversation(store, invited, back)
    response = pages.page(replace(visit, secret=secret), "join.html", invited=whose, back=back, moves=moves)
    return response if visit.secret else sessions.set_secret(visit.deps, response, secret)


async def join(visit: Visit) -> Response:
    if response := await _joined(visit, visit.request.path_params["code"]):
        return response
    raise RefusedError(404, _SPENT)


async def join_by_pasting(visit: Visit) -> Response:
    """Take a link that was typed in, since a messaging app may open it in another browser than the one that waits."""
    code = invitations.code_in(visit.text("link").lower())
    if code is None:
        require_token(visit)
    response = await _joined(visit, code) if code else None
    problem = _SPENT if code else "That is not a sign-in link. Paste all of it."
    return response or coming_back.door(visit, coming_back.wanted(visit), problem)


async def _joined(visit: Visit, code: str) -> Response | None:
    back = coming_back.wanted(visit)
    if (secret := await visit.store.write(_QUEUE, _sign_in, visit, code, back)) is None:
        return None
    response = sessions.set_secret(visit.deps, RedirectResponse(back or "/", 303), secret)
    return coming_back.forget(visit, response)


def _sign_in(store: Store, visit: Visit, code: str, back: str) -> str | None:
    """Spend the link, and return the browser's new secret.

    A second tap gets the same secret, since a browser keeps the answer to only one tap, and we cannot know which.
    """
    secret = sessions.secret_for_link(store, code, visit.text("token"))
    if visit.user and hmac.compare_digest(secret, visit.secret):
        return secret  # the first tap's cookie has arrived, and so the page's token is out of date
    require_token(visit)
    for kind in (invitations.INVITATION, invitations.SIGN_IN):
        if user := store.identities.exchange(kind, code, sessions.CHANNEL, secret, sessions.LIFE):
            sessions.end(store, visit.secret)
            if kind == invitations.INVITATION and _moves_the_conversation(store, user, back):
                invitations.greet(store, visit.deps, user, Route(sessions.CHANNEL))
            else:
                with store.edit(user) as tx:
                    tx.append(Joined(channel=sessions.CHANNEL))
            return secret
    return secret if sessions.just_signed_in(store, secret) else None


def _moves_the_conversation(store: Store, invited: str, back: str) -> bool:
    """Say whether an invitation brings the chat here. An existing one stays, if the user only came for a page."""
    return not back or store.state(invited).chat.channel is None


async def sign_out(visit: Visit) -> Response:
    await visit.store.write(_QUEUE, sessions.end, visit.secret)
    return sessions.set_secret(visit.deps, RedirectResponse("/", 303), "")
