"""Signing in with an invitation link, and signing out."""

from dataclasses import replace

from starlette.responses import RedirectResponse, Response

from sayso.channels.web import pages, sessions
from sayso.channels.web.visit import RefusedError, Visit, reading
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound import invitations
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
    invited = store.identities.owner(invitations.INVITATION, visit.request.path_params["code"])
    if invited is None:
        raise RefusedError(404, _SPENT)
    if visit.secret:
        return pages.page(visit, "join.html", invited=invited)
    secret = sessions.new_secret()  # it signs nobody in, and only ties the form to this browser
    response = pages.page(replace(visit, secret=secret), "join.html", invited=invited)
    return sessions.set_cookie(visit.deps, response, secret)


async def join(visit: Visit) -> Response:
    def sign_in(store: Store) -> str:
        user = invitations.join(store, visit.deps, visit.request.path_params["code"], sessions.CHANNEL, None)
        if user is None:
            raise RefusedError(404, _SPENT)
        sessions.end(store, visit.secret)
        return sessions.begin(store, user)

    return sessions.set_cookie(visit.deps, RedirectResponse("/", 303), await visit.store.write(_QUEUE, sign_in))


async def sign_out(visit: Visit) -> Response:
    await visit.store.write(_QUEUE, sessions.end, visit.secret)
    return sessions.set_cookie(visit.deps, RedirectResponse("/", 303), "")
