"""The page on which a user allows an assistant to connect, and the one on which they see and revoke connections."""

from starlette.responses import RedirectResponse, Response

from sayso.channels.mcp.oauth import consent, tokens
from sayso.channels.web import pages
from sayso.channels.web.visit import RefusedError, Visit, reading
from sayso.core.outside import servers_for
from sayso.store import Store, host_connections


@reading
def ask(store: Store, visit: Visit) -> Response:
    request, servers = _asking(store, visit).request, servers_for(visit.deps.tool_servers, visit.user)
    return pages.page(visit, "consent.html", request=request, ticket=visit.text("request"), servers=servers)


async def answer(visit: Visit) -> Response:
    asking = await visit.store.read(_asking, visit)
    if visit.text("answer") != "allow":
        return RedirectResponse(consent.deny(asking), 303)
    try:
        return RedirectResponse(await visit.store.write(visit.user, consent.allow, visit.deps, visit.user, asking), 303)
    except tokens.TooManyError as error:
        return await visit.store.read(_listing, visit, str(error))


@reading
def page(store: Store, visit: Visit) -> Response:
    return _listing(store, visit)


async def revoke(visit: Visit) -> Response:
    await visit.store.write(visit.user, tokens.revoke, visit.user, visit.text("id"), "the user revoked it")
    return RedirectResponse("/connections", 303)


def _asking(store: Store, visit: Visit) -> consent.Asking:
    if asking := consent.asked_in(store, visit.text("request"), visit.deps.clock()):
        return asking
    raise RefusedError(400, "This request has expired, or is not one of Sayso's. Connect again from your assistant.")


def _listing(store: Store, visit: Visit, problem: str = "") -> Response:
    return pages.page(
        visit,
        "connections.html",
        409 if problem else 200,
        connections=host_connections.listed(store.secrets_of(visit.user)),
        problem=problem,
        address=f"{visit.site}/mcp",
        unused_days=tokens.UNUSED_LIFE.days,
        zone=store.state(visit.user).chat.local_zone,
    )
