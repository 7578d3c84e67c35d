"""A plan's page: its itinerary, its cost, and what can still be done about it."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from starlette.responses import Response

from sayso.channels.web import change_form, pages
from sayso.channels.web.visit import Visit, not_found, reading
from sayso.core import costs
from sayso.core.entries import Entry, Sent
from sayso.core.lifecycle import BOOKED, UNRESOLVED, State
from sayso.core.message_parts import Standing
from sayso.core.messages import plan_of
from sayso.core.plans import Plan, Step
from sayso.core.proposal import CANCEL
from sayso.core.standing import standing_of
from sayso.kit import Adapter, Term
from sayso.reports.plan_summary import Summary
from sayso.reports.plans import reference_of, terms_of
from sayso.reports.threads import entries_around
from sayso.reports.why import story_of
from sayso.scaffold.deps import Deps
from sayso.scaffold.render.providers import title_of
from sayso.store import Store

_SOON = timedelta(hours=1)


@dataclass(frozen=True)
class StepView:
    """A step, with what its page says of it and offers for it."""

    deps: Deps
    step: Step

    @property
    def adapter(self) -> Adapter[Any] | None:
        return self.deps.adapter_at(self.step.venue)

    @property
    def provider(self) -> str:
        return title_of(self.deps, self.step.venue)

    @property
    def standing(self) -> Standing:
        return standing_of(self.step)

    @property
    def reference(self) -> str | None:
        return reference_of(self.step)

    @property
    def phone(self) -> str | None:
        offer = self.step.picked or self.step.hand_off
        return offer.phone if offer else None

    @property
    def terms(self) -> list[Term]:
        return terms_of(self.step)

    @property
    def cost(self) -> costs.Cost:
        return costs.of_steps([self.step])

    @property
    def can_cancel(self) -> bool:
        is_ours_to_cancel = self.step.state in BOOKED and not self.step.is_untracked
        return is_ours_to_cancel and self.adapter is not None and CANCEL in self.adapter.mutations

    @property
    def inputs(self) -> list[change_form.Input]:
        """Return the form that changes it, which is empty if it cannot be changed."""
        if self.adapter is None or self.step.state is not State.EXECUTED or self.step.is_untracked:
            return []
        return change_form.inputs_for(self.adapter, self.step)

    @property
    def is_replaced(self) -> bool:
        """Say whether a change takes a new booking, since its provider can alter none."""
        return not (self.adapter and change_form.revised_by(self.adapter))

    @property
    def can_resume(self) -> bool:
        return self.adapter is not None and self.step.state in (State.DRAFT, State.WOKEN, State.PROPOSED)


@reading
def page(store: Store, visit: Visit) -> Response:
    plan = own_plan(store, visit)
    entries, chat = entries_around(store, visit.user, plan.id), store.state(visit.user).chat
    waiting = {step.id: asked for step in plan.steps.values() if (asked := _waiting_message(step, entries))}
    return pages.page(
        visit,
        "plan.html",
        summary=Summary(plan),
        views={step.id: StepView(visit.deps, step) for step in plan.steps.values()},
        waiting=waiting,
        chat=chat,
        story=story_of(plan.id, entries),
        now=visit.deps.clock(),
        soon=_SOON,
        zone=chat.local_zone,
    )


def own_plan(store: Store, visit: Visit) -> Plan:
    """Return the plan that the path names, or that holds the step that it names."""
    path = visit.request.path_params
    plan_id = path["plan"] if "plan" in path else plan_of(path["step"])
    found = store.plan(visit.user, plan_id) if re.fullmatch(r"\w{1,40}", plan_id, re.ASCII) else None
    if found is None or not found.steps:
        raise not_found()
    return found


def own_step(store: Store, visit: Visit) -> Step:
    if (found := own_plan(store, visit).steps.get(visit.request.path_params["step"])) is None:
        raise not_found()
    return found


def _waiting_message(step: Step, entries: list[Entry]) -> Entry | None:
    """Find the card, list or question about a step that still awaits an answer."""
    sent = [(it, it.fact.message) for it in entries if isinstance(it.fact, Sent) and it.fact.message.step == step.id]
    asked = [(entry, message) for entry, message in sent if message.asks]
    if step.ending or not asked:
        return None
    entry, message = max(asked, key=lambda pair: pair[0].seq)
    if message.confirm:
        return entry if step.has_card(message.confirm.proposal) else None
    is_overtaken = entry.seq < step.seq
    suggests = step.booking is not None and bool(step.booking.suggests)
    is_undecided = step.unbooked or step.state in UNRESOLVED or step.request.amendment or step.search.offers or suggests
    return entry if is_undecided and not is_overtaken else None
