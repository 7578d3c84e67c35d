"""A hand-off: the user books it themselves, tells us how it went, and we keep their word for it."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from sayso.core import entries as facts
from sayso.core import itinerary
from sayso.core.messages import Kind, Message
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Choice, Given, Question
from sayso.kit import Booking, Failure, Money, Occasion, Offer, Stage, TimeField, When, Window, describe_time
from sayso.reports.calendar import calendar_of
from sayso.resolve import amounts
from sayso.scaffold import fields
from sayso.scaffold.planning import dependents, present, search, transitions
from sayso.scaffold.render import steps
from sayso.scaffold.unit_of_work import UnitOfWork

BOOKED_FOR = TimeField(name="booked_for", label="Time", question="When is it for?", description="")
COST = "cost"
PARTICULARS = (BOOKED_FOR.name, COST)

_USUAL_LENGTH = timedelta(hours=1)
_DONT_KNOW = "I don't know"


async def report(work: UnitOfWork, step: Step, *, booked: bool) -> None:
    with work.edit_step(step) as tx:
        tx.append(
            facts.Reported(step=step.id) if booked else transitions.setback(step, BOOK, Failure.UNAVAILABLE, "OK.")
        )
    if booked:
        await take_particulars(work, work.step(step.id), {})
    if work.step(step.id).unbooked:
        present.show(work, step.id)


def keep_particulars(work: UnitOfWork, step: Step, offer: Offer, changes: Mapping[str, Given]) -> None:
    """Told before the user has pressed "I booked it", which no model can do for them."""
    with work.edit_step(step) as tx:
        tx.append(transitions.as_revised(step.with_request(given=_with_particulars(step, changes))))
        tx.append(facts.HandedOff(step=step.id, offer=offer))


async def take_particulars(work: UnitOfWork, step: Step, changes: Mapping[str, Given]) -> None:
    """When it is for and what it costs. Once both are known, it counts as booked on the user's word."""
    if (offer := step.hand_off) is None:
        return
    given = _with_particulars(step, changes)
    asked_for = next((it.value for it in step.request.values.values() if isinstance(it.value, When)), None)
    said = given.get(BOOKED_FOR.name, Given())
    when, questions = asked_for, list[Question]()
    if said != Given() or asked_for is None:
        windows = (it.value for it in step.request.values.values() if isinstance(it.value, Window))
        hint = said.earlier or next((it for it in windows if it.is_whole_day or it.around), asked_for)
        reading = await fields.read(
            BOOKED_FOR, said.but(earlier=hint), search.context_of(work, resolved=dict(step.request.values))
        )
        when, questions = reading.value if isinstance(reading.value, When) else None, [*reading.questions]
    cost = _cost(work, offer, given.get(COST))
    if isinstance(cost, Question):
        questions.append(cost)
    with work.edit_step(step) as tx:
        label = step.label
        if when and when.at and offer.seller:
            label = f"{label.partition(offer.seller)[0]}{offer.seller} on {describe_time(when.at, when.zone)}"
        tx.append(transitions.as_revised(step.but(label=label).with_request(given=given, questions=tuple(questions))))
        if when and not questions and not isinstance(cost, Question):
            booking = _booking(step, offer, when, cost, tx.now)
            tx.append(facts.Vouched(step=step.id, booking=booking, stale_after=None))
            booked = tx.state.step(step.id) or step
            dependents.ripple(tx, step, booked)
            noted = Message(
                kind=Kind.TEXT, body=f"Noted: {booked.label}. {booking.summary}", calendar=calendar_of(booked)
            )
            work.send(tx, steps.about(step, noted.but(footer=steps.plan_standing(tx.state, booked))))


async def remind(work: UnitOfWork, step: Step) -> None:
    with work.edit_step(step) as tx:
        tx.append(facts.Reminded(step=step.id))
        if step.hand_off:
            present.show_in(work, tx, step.id, "I haven't heard how this went.", prompted=False)
        elif step.booking and step.booking.starts_at and step.booking.starts_at > tx.now:
            present.notify(work, tx, step, f"A reminder: your {step.label}, which you booked yourself.")


def _with_particulars(step: Step, changes: Mapping[str, Given]) -> dict[str, Given]:
    return fields.merge(step.request.given, {name: it for name, it in changes.items() if name in PARTICULARS})


def _cost(work: UnitOfWork, offer: Offer, given: Given | None) -> Money | Question | None:
    unknown = (Choice(label=_DONT_KNOW, given=Given(words=_DONT_KNOW)),)
    ask = Question(field=COST, type="money", text="What will it cost?", choices=unknown)
    if given is None:
        return offer.price.high if offer.price else ask
    if given.words.casefold() in (_DONT_KNOW.casefold(), "unknown"):
        return None
    usual = amounts.currency_in(work.state.chat.local_zone)
    try:
        cost = amounts.read_amount("0" if given.words.casefold() in amounts.NOTHING else given.words, usual)
    except ValueError as error:
        return ask.but(text=f"{error} {ask.text}")
    return cost if cost.amount >= 0 else ask


def _booking(step: Step, offer: Offer, when: When, cost: Money | None, now: datetime) -> Booking:
    start = when.at or now
    [planned, *_] = itinerary.of_offer(offer, step.request.values, now) or [
        Occasion(starts_at=start, ends_at=start, zone=when.zone)
    ]
    occasion = planned.but(starts_at=start, ends_at=start + (offer.journey or _USUAL_LENGTH))
    if offer.where:
        occasion = occasion.but(origin=offer.where, destination=offer.where)
    return Booking(
        reference="unknown",
        status="vouched",
        stage=Stage.BOOKED,
        summary="You booked it yourself, so I have only your word for it, and can't follow or cancel it.",
        itinerary=(occasion,),
        starts_at=start,
        over_at=occasion.ends_at,
        charged=cost,
    )
