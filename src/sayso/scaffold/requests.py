"""Takes a step from words as far as a proposal. Nothing here can change anything at a provider."""

import math
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from sayso.core import entries as facts
from sayso.core.lifecycle import ENDINGS
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, LONGEST_LIFE, Proposal
from sayso.core.request import Given, Goal, Resolved, Source
from sayso.kit import Adapter, Offer, Payment, PlaceField, ProviderError, TimeField, When, describe_time
from sayso.scaffold import calls, context
from sayso.scaffold.context.scene import question
from sayso.scaffold.work import Work
from sayso.store import Transaction

MOST_OPTIONS = 20
_LONGEST_INTENT = 500
_TIME_TO_READ_A_CARD = timedelta(seconds=45)


def open_step(work: Work, tx: Transaction, domain: str, intent: str, plan_id: str | None = None) -> str:
    if plan_id is None:
        plan_id = f"pl_{work.world.new_id(8)}"
        tx.append(facts.PlanOpened(plan=plan_id, intent=intent[:_LONGEST_INTENT]))
    step_id = f"{plan_id}.{len(tx.state.plans[plan_id].steps) + 1}"
    tx.append(facts.StepAdded(step=step_id, domain=domain))
    return step_id


async def revise(
    work: Work,
    step: Step,
    changes: Mapping[str, Given],
    goal: Goal | None = None,
    *,
    choice: str | None = None,
    afresh: bool = False,
) -> None:
    """Change a request and take it toward its goal. It is left with questions, a setback, offers or a proposal."""
    provider, goal = work.world.provider_for(step.domain), goal or step.goal
    adapter = provider.adapter
    choice = choice or (None if adapter.domain.option in changes or goal is not Goal.PROPOSE else step.choice)
    proposing = goal is Goal.PROPOSE and bool(choice or adapter.domain.propose_best)

    payments = tuple(Payment(id=grant.id, label=grant.label) for grant in provider.account.for_user(work.user).payments)
    scene = scene_of(work, payments=payments, booking=goal is not Goal.QUOTE)
    found = await context.resolve(adapter, context.merge(step.given, changes), scene, whole=proposing)
    revised = facts.Revised(
        step=step.id,
        label=_label(adapter, found.values),
        goal=goal,
        venue=provider.venue,
        given=found.given,
        values=found.values,
        questions=found.questions,
        choice=choice,
    )
    if not afresh and _offers_stand(work, step, adapter, revised):
        revised = revised.but(same_search=True)
    with work.edit_step(step) as tx:
        if found.session != scene.session:
            tx.append(facts.SessionChanged(session=found.session))
        void(tx, step.id, "the request changed" if changes else "it was replaced")
        tx.append(revised)
    if found.questions:
        return
    if not revised.same_search:
        await search(work, work.step(step.id), BOOK)
        await _work_back_from_arrival(work, work.step(step.id), adapter, revised)
    if proposing:
        propose_chosen(work, work.step(step.id), choice)


async def renew(work: Work, step: Step, operation: str, choice: str | None = None) -> None:
    """Ask the provider again, and propose what it says now."""
    if operation == BOOK:
        await revise(work, step, {}, Goal.PROPOSE if choice else None, choice=choice, afresh=True)
        return
    await search(work, step, operation)
    step = work.step(step.id)
    if choice or len(step.offers) == 1:
        propose_chosen(work, step, choice)


async def search(work: Work, step: Step, operation: str) -> None:
    result: facts.Fact
    try:
        offers = (await calls.search(work, step, operation)).items[:MOST_OPTIONS]
        result = facts.Offered(step=step.id, operation=operation, offers=offers)
        if not offers:
            result = facts.SetBack(
                step=step.id, operation=operation, reason=blame(work, step, "it has nothing to offer")
            )
    except ProviderError as error:
        result = facts.SetBack(step=step.id, operation=operation, reason=blame(work, step, error.words))
    with work.edit_step(step) as tx:
        void(tx, step.id, "it was replaced")
        tx.append(result)


def propose_chosen(work: Work, step: Step, choice: str | None) -> None:
    """Proposes the offer picked, or else the best. If the one picked has gone, the rest are left to choose from."""
    offer = next((offer for offer in step.offers if choice in (None, offer.key)), None)
    if offer:
        with work.edit_step(step) as tx:
            propose(work, tx, step, step.operation, offer)


def propose(work: Work, tx: Transaction, step: Step, operation: str, offer: Offer) -> None:
    provider = work.world.provider_at(step.venue)
    tolerance = provider.adapter.mutations[operation].tolerance
    picked = operation != BOOK or step.choice or provider.adapter.domain.option in step.values
    proposal = Proposal(
        id=f"pr_{work.world.new_id(10)}",
        user=work.user,
        step=step.id,
        venue=provider.venue,
        operation=operation,
        reference=step.booking.reference if step.booking else None,
        values=step.values,
        offer=offer,
        offer_source=Source.SAID if picked else Source.DEFAULT,
        ceiling=offer.price.high.plus_share(tolerance) if offer.price else None,
        expires_at=min(tx.now + LONGEST_LIFE, offer.expires_at or tx.now + LONGEST_LIFE),
    )
    void(tx, step.id, "it was replaced")
    tx.append(facts.Proposed(step=step.id, proposal=proposal, digest=proposal.digest))


def void(tx: Transaction, step_id: str, reason: str) -> None:
    step = tx.state.step(step_id)
    if step and step.proposal:
        tx.append(facts.Voided(step=step_id, proposal=step.proposal.id, reason=reason))


def drop(tx: Transaction, step: Step, reason: str) -> None:
    """End a step that has nothing booked."""
    void(tx, step.id, reason)
    tx.append(facts.Ended(step=step.id, state="failed" if step.let_down else "cancelled", reason=reason))


def turn_down(tx: Transaction, step: Step, reason: str) -> str:
    """Drop an unbooked step, or withdraw the card on a booked one. Returns what to tell the user."""
    if step.booking:
        void(tx, step.id, reason)
        return f"OK, your {step.label} stands."
    drop(tx, step, reason)
    return f"OK, I've dropped the {step.label}. Nothing was booked."


def is_unbooked(step: Step) -> bool:
    return step.state not in ENDINGS and step.booking is None and step.attempt is None


def scene_of(work: Work, **details: Any) -> context.Scene:
    chat = work.state.chat
    geocode = partial(calls.geocode, work)
    return context.Scene(now=work.now, zone=chat.local_zone, session=chat.session, geocode=geocode, **details)


def blame(work: Work, step: Step, words: str) -> str:
    return f"{work.world.title_of(step.venue)}: {words.rstrip('.')}."


def _offers_stand(work: Work, step: Step, adapter: Adapter[Any], revised: facts.Revised) -> bool:
    """So that picking from a list books what the list showed, without another search."""
    searched = (field.name for field in adapter.fields if field.searched)
    same = step.venue == revised.venue and all(step.values.get(name) == revised.values.get(name) for name in searched)
    fresh_until = work.now + _TIME_TO_READ_A_CARD
    fresh = all(offer.expires_at and offer.expires_at > fresh_until for offer in step.offers)
    return same and fresh and bool(step.offers) and step.operation == BOOK


async def _work_back_from_arrival(work: Work, step: Step, adapter: Adapter[Any], revised: facts.Revised) -> None:
    """The first search told us how long the journey takes. Now leave that much earlier, and search for that."""
    for field in adapter.fields:
        item = step.values.get(field.name)
        if not (isinstance(field, TimeField) and item and isinstance(item.value, When) and item.value.arrive_by):
            continue
        if not step.offers:
            return
        when, arrive_by, journey = item.value, item.value.arrive_by, step.offers[0].journey
        minutes = math.ceil(journey.total_seconds() / 60) if journey else 0
        start = arrive_by - timedelta(minutes=minutes) - (field.arrival_buffer or timedelta())
        soon = start < work.now + (field.now_within or timedelta())
        buffer = (arrive_by - (work.now if soon else start)) // timedelta(minutes=1) - minutes
        if journey is None or buffer < 0:
            late = f"It takes about {minutes} min, so you can't be there by {describe_time(arrive_by, when.zone)}."
            text = f"{late} Give me a later time, or leave now." if journey else "I can't tell how long it will take."
            with work.edit_step(step) as tx:
                tx.append(revised.but(questions=(question(field, text, [When(at=None, zone=when.zone)]),)))
            return
        when = when.but(at=None if soon else start, journey_minutes=minutes, buffer_minutes=buffer)
        with work.edit_step(step) as tx:
            tx.append(revised.but(values=step.values | {field.name: item.but(value=when)}))
        await search(work, work.step(step.id), BOOK)


def _label(adapter: Adapter[Any], values: Mapping[str, Resolved]) -> str:
    words = [adapter.domain.name]
    for field in adapter.fields:
        value = values[field.name].value if field.name in values else None
        if value and isinstance(field, PlaceField) and field.role != "origin":
            words.append(f"{'to' if field.role else 'at'} {str(value).partition(',')[0]}")
        elif isinstance(value, When) and (moment := value.arrive_by or value.at):
            words.append(f"{'by' if value.arrive_by else 'on'} {describe_time(moment, value.zone)}")
    return " ".join(words)
