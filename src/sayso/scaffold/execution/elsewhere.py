"""Something that the user booked with no help from Sayso, such as a train, kept on their word as a hand-off is.

A model only drafts its details. They count once the user agrees to them, by a choice that no model can make. No
provider serves the step, so it can reach none.
"""

from collections.abc import Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from sayso.core import entries as facts
from sayso.core import itinerary
from sayso.core.messages import Message, Settle
from sayso.core.plans import ELSEWHERE, Step
from sayso.core.proposal import CHANGE
from sayso.core.request import Given, Goal, Origin, Resolved, Source
from sayso.core.text import one_line
from sayso.kit import Booking, Field, Occasion, Stage, TextField, TimeField, Value, When, Window
from sayso.resolve import amounts
from sayso.resolve.times import Instant, Period, read_time
from sayso.resolve.times.zones import known_zones
from sayso.scaffold import fields
from sayso.scaffold.execution import settlement
from sayso.scaffold.planning import budgets, transitions
from sayso.scaffold.render import elsewhere, steps
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork
from sayso.store import Transaction

_TIMES = ("starts", "ends")
_LONGEST_WAIT_YEARS = 5

Details = tuple[dict[str, Given], dict[str, Resolved]]


def read(work: UnitOfWork, step: Step | None, words: Mapping[str, str], writing: fields.Writing | None) -> Details:
    """Check new details, on top of any that the step has. Empty words clear one. Raises `ActionError` if one is bad."""
    known = step.request.given | (step.request.amendment.given if step.request.amendment else {}) if step else {}
    said = {name: Given(words=one_line(text), said_at=work.now) for name, text in words.items()}
    given = known | {name: fields.traced(_field(name), it, writing) for name, it in said.items()}
    text = {name: it.words for name, it in given.items() if it.words}
    if not ("what" in text and "starts" in text):
        raise ActionError("Give `what` and `starts`. Ask the user for whichever they have not said.")
    zone = _zone(text.pop("zone")) if "zone" in text else _own_zone(work, given["starts"])
    zones = {"starts": zone, "ends": _zone(text.pop("end_zone", zone))}
    given["zone"] = Given(words=zone)  # so that a later correction does not go by wherever the user is then
    values: dict[str, Value] = dict(text)
    values |= {name: _time(name, given[name], zones[name], work.now) for name in _TIMES if name in text}
    if "cost" in text:
        values["cost"] = str(cost := budgets.read_sum(work, "cost", text["cost"]))
        given["cost"] = given["cost"].but(words=f"{cost.amount} {cost.currency}")
    resolved = {name: Resolved(value=it, source=_source(given[name])) for name, it in values.items()}
    if (occasion := _occasion(resolved)).ends_at < occasion.starts_at:
        raise ActionError("It would end before it starts. Give `ends` again, with `end_zone` if that differs.")
    return given, resolved


async def draft(work: UnitOfWork, step: Step, details: Details) -> None:
    """Log details for the user to agree to. Any that they have agreed to stand until then."""
    given, values = details
    label = elsewhere.label(str(values["what"].value), _moment(values["starts"]))
    if step.booking:
        label = elsewhere.as_their_own(label)
        await work.log_step(
            step, facts.Amended(step=step.id, operation=CHANGE, label=label, given=given, values=values)
        )
    else:
        drafted = facts.Revised(
            step=step.id, label=label, goal=Goal.PROPOSE, venue=ELSEWHERE, given=given, values=values
        )
        await work.log_step(step, drafted)


def message(step: Step, *, to_remove: bool) -> Message:
    if to_remove and step.booking:
        return elsewhere.to_remove(step, step.booking.reference)
    return elsewhere.to_agree_to(step) if step.awaits_users_word else elsewhere.details(step)


def awaits(step: Step, key: str) -> bool:
    if step.awaits_users_word and key == step.drafted_key:
        return True
    return bool(step.booking and step.booking.reference == key and not step.ending)


def settle(work: UnitOfWork, tx: Transaction, step: Step, answer: Settle) -> None:
    """Take the user's word on the details that were put to them, or on removing it."""
    if step.booking and answer.outcome == "cancelled":
        _remove(work, tx, step, step.booking)
    elif answer.outcome == "done" and answer.key == step.drafted_key:
        _keep(work, tx, step)
    else:
        transitions.turn_down(work, tx, step, "the user said no")
        work.send(tx, elsewhere.not_agreed(step))


def _keep(work: UnitOfWork, tx: Transaction, step: Step) -> None:
    if step.unbooked:
        tx.append(step.but(label=elsewhere.as_their_own(step.label)).as_revised())
    settlement.self_booked(work, tx, step, _booking(step))


def _remove(work: UnitOfWork, tx: Transaction, step: Step, booking: Booking) -> None:
    booking = booking.but(stage=Stage.CANCELLED, summary=elsewhere.REMOVED)
    tx.append(facts.Withdrawn(step=step.id))  # any correction that they had not agreed to
    tx.append(facts.Vouched(step=step.id, booking=booking, stale_after=None))
    tx.append(facts.Ended(step=step.id, state="cancelled", reason="the user had it removed"))
    work.send(tx, steps.vouched(step, booking))
    transitions.ripple(tx, step)


def _booking(step: Step) -> Booking:
    values, given = step.wanted(CHANGE), step.request.amendment.given if step.request.amendment else step.request.given
    occasion = _occasion(values)
    booking = settlement.on_their_word(Stage.BOOKED, elsewhere.ON_YOUR_WORD)
    return booking.but(
        reference=str(values["reference"].value) if "reference" in values else booking.reference,
        itinerary=(occasion,),
        starts_at=occasion.starts_at,
        over_at=occasion.ends_at if "ends" in values else None,
        charged=amounts.read_amount(given["cost"].words, None) if "cost" in values else None,
    )


def _occasion(values: Mapping[str, Resolved]) -> Occasion:
    """Return when and where it is. With no end given, a moment has no length, and a day lasts the day."""
    starts, ends = _moment(values["starts"]), _moment(values.get("ends", values["starts"]))
    first, last = (it.start if isinstance(it, Window) else it.at for it in (starts, ends))
    if isinstance(ends, Window) and first and ends.start <= first:
        last = ends.end
    origin, destination = (str(values[name].value) if name in values else None for name in ("origin", "destination"))
    return Occasion.model_validate({"starts_at": first, "ends_at": last, "zone": starts.zone}).but(
        end_zone=None if ends.zone == starts.zone else ends.zone,
        origin=origin,
        destination=destination or origin,
        title=elsewhere.title(str(values["what"].value)),
    )


def _moment(item: Resolved) -> When | Window:
    if not isinstance(item.value, When | Window):
        raise TypeError(f"{type(item.value).__name__} is not a time")
    return item.value


def _time(name: str, given: Given, zone: str, now: datetime) -> When | Window:
    readings = read_time(given.words, given.said_at or now, ZoneInfo(zone))
    match () if readings.problem else readings.options:
        case [Instant(at=moment)] if moment.year - now.year <= _LONGEST_WAIT_YEARS:
            return When(at=moment, zone=zone)
        case [Period(start=start, end=end)] if start.year - now.year <= _LONGEST_WAIT_YEARS:
            if (day := Window.whole(start.astimezone(ZoneInfo(zone)).date(), zone)).end == end:
                return day
    raise ActionError(f'{name}: give one local time, like "2027-01-15T12:00", or one date. {readings.problem or ""}')


def _own_zone(work: UnitOfWork, starts: Given) -> str:
    """Return the user's zone, unless their bookings have them on another clock by then."""
    zone = work.state.chat.local_zone
    when = _time("starts", starts, zone, work.now)
    moment = when.start if isinstance(when, Window) else when.at or work.now
    booked = (it for legs in itinerary.of_all(work.state.plans.values()).values() for it in legs)
    last = max((it for it in booked if it.starts_at <= moment), key=lambda it: it.starts_at, default=None)
    if last and last.local_end.utcoffset() != last.ends_at.astimezone(ZoneInfo(zone)).utcoffset():
        raise ActionError(f"Give `zone`: the user is in {zone} now, but in {last.end_zone or last.zone} before then.")
    return zone


def _zone(name: str) -> str:
    if name not in known_zones():
        raise ActionError(f'There is no time zone {name[:40]!r}. Give one like "Europe/Paris".')
    return name


def _field(name: str) -> Field[When] | Field[str]:
    return (TimeField if name in _TIMES else TextField)(name=name, label=name, question="")


def _source(given: Given) -> Source:
    return Source.SAID if given.origin is Origin.USER else Source.ASSUMED
