"""The web app: the chat, plans, memory and rules, and the log, drawn on the server."""

from functools import partial

from sayso.channels.serving import Service
from sayso.channels.web import (
    calendar,
    cards,
    changes,
    chat,
    connections,
    joining,
    log,
    pages,
    plan,
    plans,
    profile,
    secrets,
)
from sayso.channels.web.coming_back import after_signing_in
from sayso.channels.web.events import Streams
from sayso.channels.web.guard import guarded
from sayso.channels.web.joining import first_run_link
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore

__all__ = ["first_run_link", "service"]


def service(deps: Deps, store: AsyncStore) -> Service:
    get, post = partial(guarded, deps, store, "GET"), partial(guarded, deps, store, "POST")
    return Service(
        routes=(
            get("/static/{name}", pages.asset, public=True),
            get("/join/{code}", joining.invitation, public=True),
            post("/join/{code}", joining.join, public=True, checks_its_token=True),
            post("/sign-in", joining.join_by_pasting, public=True, checks_its_token=True, may_lead_away=True),
            post("/sign-out", joining.sign_out),
            get("/", chat.page),
            get("/events", Streams().open),
            post("/send", chat.send),
            post("/answer", chat.answer),
            post("/press", chat.press),
            post("/locate", chat.locate),
            post("/shown", chat.shown),
            post("/move", chat.move),
            get("/cards/{step}", after_signing_in(cards.page), public=True),
            post("/cards/{step}", cards.press),
            get("/connect", after_signing_in(connections.ask), public=True, may_lead_away=True),
            post("/connect", connections.answer, may_lead_away=True),
            get("/connections", connections.page),
            post("/connections/revoke", connections.revoke),
            get("/plans", plans.page),
            get("/plans/{plan}", plan.page),
            post("/plans/{plan}/cancel", changes.cancel_all),
            get("/steps/{step}/change", changes.form),
            post("/steps/{step}/change", changes.change),
            post("/steps/{step}/cancel", changes.cancel),
            post("/steps/{step}/resume", changes.resume),
            get("/calendar/{step}.ics", calendar.file),
            get("/calendar", calendar.page),
            post("/calendar/feed", calendar.make_feed),
            post("/calendar/revoke", calendar.revoke_feed),
            get("/feed/{code}.ics", calendar.feed, public=True),
            get("/log", log.page),
            get("/memory", profile.page),
            get("/memory/edit", profile.form),
            post("/memory/edit", profile.save),
            post("/memory/remove", profile.remove),
            get("/secrets", secrets.page),
            post("/secrets/calendar", secrets.set_calendar),
            post("/secrets/key", secrets.set_key),
        )
    )
