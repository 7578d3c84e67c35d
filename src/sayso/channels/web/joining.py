"""Signing in with an invitation link, and signing out."""

import hmac
from dataclasses import replace

from starlette.responses import RedirectResponse, Response

from sayso.channels.web import pages, sessions
from sayso.channels.web.guard import require_token
from sayso.channels.web.visit import RefusedError, Visit, reading
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound import invitations
from sayso.scaffold.inbound.inbox import Route
from sayso.store import Store

_QUEUE = "the sign-ins"
_SPENT = "This link has expired or been used. Ask whoever runs Sayso for another."


def first_run_link(store: Store, deps: Deps, user: str, zone: str, listening_at: str) -> str | None:
    """A way in for the operator, for as long as nobody has one."""
    if any(kind != invitations.INVITATION for name in store.users() for kind in store.identities.kinds(name)):
        return None
    store.ensure_user(user, zone)
    if store.state(user).chat.welcome is False:
        return None
    return f"{deps.public_url or listening_at}/join/{invitations.invite(store, user, local=True)}"


@reading
def invitation(store: Store, visit: Visit) -> Response:
    """Link previews fetch this, so it spends nothing."""
    code = visit.request.path_params["code"]
    invited = store.identities.owner(invitations.INVITATION, code)
    if invited is None and visit.secret:  # this browser may have spent it, and lost the answer
        invited = sessions.just_signed_in(
            store, sessions.secret_for_link(store, code, sessions.token_for(visit.secret))
        )
    if invited is None:
        raise RefusedError(404, _SPENT)
    if visit.secret:
        return pages.page(visit, "join.html", invited=invited)
    secret = sessions.new_secret()  # it signs nobody in, and only ties the form to this browser
    response = pages.page(replace(visit, secret=secret), "join.html", invited=invited)
    return sessions.set_cookie(visit.deps, response, secret)


async def join(visit: Visit) -> Response:
    return sessions.set_cookie(visit.deps, RedirectResponse("/", 303), await visit.store.write(_QUEUE, _sign_in, visit))


def _sign_in(store: Store, visit: Visit) -> str:
    """Spend the link, and return the browser's new secret.

    A second tap gets the same secret, since a browser keeps the answer to only one tap, and we cannot know which.
    """
    code = visit.request.path_params["code"]
    secret = sessions.secret_for_link(store, code, visit.text("token"))
    if visit.user and hmac.compare_digest(secret, visit.secret):
        return secret  # the first tap's cookie has arrived, and so the page's token is out of date
    require_token(visit)
    if user := store.identities.exchange(invitations.INVITATION, code, sessions.CHANNEL, secret, sessions.LIFE):
        sessions.end(store, visit.secret)
        invitations.greet(store, visit.deps, user, Route(sessions.CHANNEL))
    elif not sessions.just_signed_in(store, secret):
        raise RefusedError(404, _SPENT)
    return secret


async def sign_out(visit: Visit) -> Response:
    await visit.store.write(_QUEUE, sessions.end, visit.secret)
    return sessions.set_cookie(visit.deps, RedirectResponse("/", 303), "")
