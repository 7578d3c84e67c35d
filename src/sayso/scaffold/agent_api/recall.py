"""What a model can fetch that its snapshot leaves out: open plans in full, past bookings, the profile and spending."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from pydantic import JsonValue

from sayso.core.plans import Plan
from sayso.core.spending import period_starts
from sayso.core.text import has_every_word
from sayso.reports.spending import totals
from sayso.scaffold.agent_api import snapshot
from sayso.scaffold.agent_api.bounds import as_a_line
from sayso.scaffold.agent_api.snapshot import PlanView
from sayso.scaffold.render.caps import SO_FAR
from sayso.scaffold.unit_of_work import UnitOfWork

What = Literal["bookings", "plans", "profile"]

_MOST_IN_FULL = 5
_MOST_LISTED = 20
_MOST_PLANS_READ = 500


async def recall(work: UnitOfWork, what: What, about: str) -> dict[str, JsonValue]:
    """Return the newest things of one kind that hold every word of `about`."""
    if what == "profile":
        user = (await snapshot.snapshot_of(work)).user
        held = user.places | user.remembered | user.rules | user.instructions | user.standing
        return _some([f"{key}: {text}" for key, text in held.items() if has_every_word(f"{key} {text}", about)], what)
    if what == "plans":
        views = (snapshot.plan_view(work, plan) for plan in reversed(list(work.state.plans.values())) if plan.is_open)
        return _plans([view for view in views if has_every_word(view.model_dump_json(), about)], what)

    def fitting(plans: Iterator[Plan]) -> Iterator[Plan]:
        booked = (it for it in islice(plans, _MOST_PLANS_READ) if any(step.booking for step in it.steps.values()))
        return islice(
            (it for it in booked if has_every_word(_as_booked(work, it).model_dump_json(), about)), _MOST_LISTED + 1
        )

    return _plans([_as_booked(work, plan) for plan in await work.store.plans(fitting)], what)


async def spending_of(work: UnitOfWork) -> dict[str, list[str]]:
    """Total the user's spending by domain, over the periods that caps count."""
    return {
        SO_FAR[period]: [
            f"{it.domain} ({it.mode}): {f'{it.total} {it.currency}' if it.currency else 'an unknown amount'}"
            for it in totals(work.user, await work.store.charges(start))
        ]
        for period, start in period_starts(work.now, work.state.chat.local_zone).items()
    }


def _as_booked(work: UnitOfWork, plan: Plan) -> PlanView:
    steps = tuple(snapshot.step_view(work, step, though_ended=True) for step in plan.steps.values() if step.booking)
    return snapshot.without_forgotten(work, snapshot.plan_view(work, plan).but(steps=steps))


def _plans(views: list[PlanView], name: str) -> dict[str, JsonValue]:
    lines = (view.but(steps=tuple(map(as_a_line, view.steps))) for view in views[_MOST_IN_FULL:])
    return _some([it.model_dump(mode="json", exclude_defaults=True) for it in (*views[:_MOST_IN_FULL], *lines)], name)


def _some(items: list[JsonValue], name: str) -> dict[str, JsonValue]:
    return {name: items[:_MOST_LISTED]} | ({"there_are_more": True} if len(items) > _MOST_LISTED else {})
