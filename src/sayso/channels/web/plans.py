"""The list of plans, a plan's page, and a booking's calendar file."""

import re
from itertools import islice

from starlette.responses import Response

from sayso.channels.web import pages
from sayso.channels.web.visit import Visit, not_found, reading
from sayso.core.messages import plan_of
from sayso.core.plans import Plan
from sayso.reports.calendar import as_icalendar, calendar_of
from sayso.reports.plans import describe_step, real_plans
from sayso.reports.threads import entries_around
from sayso.reports.why import story_of
from sayso.store import Store

_PLANS_A_PAGE = 25


@reading
def plans(store: Store, visit: Visit) -> Response:
    skip = visit.number("skip")
    found = list(islice(real_plans(store.plans(visit.user)), skip, skip + _PLANS_A_PAGE + 1))
    return pages.page(
        visit,
        "plans.html",
        plans=found[:_PLANS_A_PAGE],
        paged=bool(skip),
        older=skip + _PLANS_A_PAGE if len(found) > _PLANS_A_PAGE else 0,
        describe=describe_step,
        zone=_zone(store, visit),
    )


@reading
def plan(store: Store, visit: Visit) -> Response:
    plan_id = _own_plan(store, visit, visit.request.path_params["plan"]).id
    if (story := story_of(plan_id, entries_around(store, visit.user, plan_id))) is None:
        raise not_found()
    return pages.page(
        visit, "plan.html", story=story, describe=describe_step, calendar_of=calendar_of, zone=_zone(store, visit)
    )


@reading
def calendar(store: Store, visit: Visit) -> Response:
    """As the booking stands now, so that an old receipt cannot put a cancelled one in a diary."""
    step_id = visit.request.path_params["step"]
    step = _own_plan(store, visit, plan_of(step_id)).steps.get(step_id)
    if step is None or (booked := calendar_of(step)) is None:
        raise not_found()
    saved_as = {"Content-Disposition": f'attachment; filename="{step.id}.ics"'}
    return Response(as_icalendar([booked]), media_type="text/calendar", headers=saved_as)


def _own_plan(store: Store, visit: Visit, plan_id: str) -> Plan:
    found = store.plan(visit.user, plan_id) if re.fullmatch(r"\w{1,40}", plan_id, re.ASCII) else None
    if found is None:
        raise not_found()
    return found


def _zone(store: Store, visit: Visit) -> str:
    return store.state(visit.user).chat.local_zone
