"""The forms by which a user hands over their calendar's address and their own keys. Neither is ever shown again."""

from starlette.responses import Response

from sayso.channels.web import pages
from sayso.channels.web.visit import RefusedError, Visit
from sayso.core.busy import CALENDAR
from sayso.core.messages import Kind, Message
from sayso.core.text import storable
from sayso.scaffold.turns import own_calendar, own_keys
from sayso.scaffold.unit_of_work import UnitOfWork


async def page(visit: Visit, reply: Message | None = None) -> Response:
    chat, has_failed = (await visit.connection.store.state()).chat, reply is not None and reply.kind is Kind.ERROR
    providers = own_keys.providers_taking_one(visit.deps)
    return pages.page(
        visit,
        "secrets.html",
        400 if has_failed else 200,
        reply=reply,
        has_failed=has_failed,
        has_calendar=CALENDAR in chat.secrets,
        providers=providers,
        keyed=own_keys.given(providers, chat),
    )


async def set_calendar(visit: Visit) -> Response:
    words = "" if "check" in visit.given else _secret_or_off(visit)
    return await page(visit, await own_calendar.command(await _work(visit), words))


async def set_key(visit: Visit) -> Response:
    words = f"{visit.text('provider')} {_secret_or_off(visit)}"
    return await page(visit, await own_keys.command(await _work(visit), words))


def _secret_or_off(visit: Visit) -> str:
    if not (words := "off" if "off" in visit.given else storable(visit.text("secret")).strip()):
        raise RefusedError(400, "Nothing is filled in.")
    return words


async def _work(visit: Visit) -> UnitOfWork:
    store = visit.connection.store
    return UnitOfWork(visit.deps, store, known=await store.state())
