"""Templates and static files. Whatever a template is given is escaped, and stripped of what could reorder text."""

import secrets
from datetime import datetime
from functools import cache
from importlib import resources
from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from sayso.channels.web import sessions
from sayso.channels.web.visit import Visit, not_found
from sayso.core import listing
from sayso.core.messages import plan_of
from sayso.core.text import one_line, printable
from sayso.kit import describe_clock, describe_day, describe_zone
from sayso.scaffold.render.text import capitalised, with_year
from sayso.scaffold.turns.slash_commands import COMMANDS

_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def fragment(visit: Visit, template: str, **values: object) -> str:
    shared = {"user": visit.user, "token": sessions.token_for(visit.secret), "key": secrets.token_hex(12)}
    browsers = {"zone": visit.browser_zone} if visit.browser_zone else {}
    return _templates().get_template(template).render(shared | values | browsers)


def page(visit: Visit, template: str, status: int = 200, **values: object) -> Response:
    return HTMLResponse(fragment(visit, template, **values), status)


def refusal(visit: Visit, status: int, reason: str) -> Response:
    if not visit.wants_a_page:
        return PlainTextResponse(reason, status)
    return page(visit, "signed_out.html" if status == 401 else "refusal.html", status, reason=reason, code=status)


async def asset(visit: Visit) -> Response:
    name = visit.request.path_params["name"]
    for file in resources.files(__package__).joinpath("static").iterdir():
        if file.name == name:
            return Response(file.read_bytes(), media_type=_MEDIA_TYPES[name.rpartition(".")[2]])
    raise not_found()


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters |= {
        "one_line": one_line,
        "day": _day,
        "clock": _clock,
        "hour": describe_clock,
        "zone_name": describe_zone,
        "sentence": capitalised,
    }
    templates.globals |= {"listing": listing, "plan_of": plan_of, "commands": frozenset(COMMANDS)}
    return templates


def _day(moment: datetime, zone: str, year: bool = True) -> str:
    local = moment.astimezone(ZoneInfo(zone))
    return with_year(local) if year else describe_day(local)


def _clock(moment: datetime, zone: str, seconds: bool = False) -> str:
    local = moment.astimezone(ZoneInfo(zone))
    return f"{local.hour % 12 or 12}:{local:%M}{f':{local:%S}' if seconds else ''} {'am' if local.hour < 12 else 'pm'}"
