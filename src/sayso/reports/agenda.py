"""What is coming, in time order, and the itinerary of one plan."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sayso.core import itinerary
from sayso.core.message_parts import AgendaItem
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.request import Resolved
from sayso.core.standing import standing_of
from sayso.core.state import UserState
from sayso.kit import Occasion, Person, Place, Window
from sayso.reports.plans import reference_of
from sayso.reports.standing_requests import Days, standing_items


def upcoming(state: UserState, since: datetime, days: Days | None = None) -> list[AgendaItem]:
    """List what is booked, may be, or is to be asked about, and is not over.

    A repeat is listed for its next time or, where only some days are wanted, for each that it has in those.
    """
    steps = (it for it in state.open_steps() if it.booking or it.attempt or it.deferral or it.repeat)
    items = [it for it in in_order(steps) if it.occasion.ends_at > since and (days is None or days.hold(it.occasion))]
    return sorted([*items, *standing_items(state, since, days)], key=_place_in_the_day)


def in_order(steps: Iterable[Step]) -> list[AgendaItem]:
    """List the steps' occasions. One that takes whole days comes after the rest of its first day, as a stay does."""
    return sorted((item for step in steps for item in items_of(step)), key=_place_in_the_day)


def items_of(step: Step) -> Iterator[AgendaItem]:
    """Yield a step's occasions: as booked, or else as last asked for."""
    offer = step.picked or step.hand_off
    values = {name: _as_days(it) if step.hand_off else it for name, it in step.request.values.items()}
    for occasion in itinerary.of_step(step) or itinerary.of_offer(offer, values, step.moved_at):
        yield AgendaItem(
            step=step.id,
            domain=step.domain,
            title=(occasion.title or _title(step, occasion)) + _for_whom(step),
            occasion=occasion,
            place=str(occasion.origin or ""),
            state=step.state.public,
            standing=standing_of(step),
            reference=reference_of(step),
            mode=step.venue.mode if step.venue and not step.is_from_elsewhere else None,
        )


def item_as_json(item: AgendaItem) -> dict[str, Any]:
    return {
        "plan": plan_of(item.step),
        "domain": item.domain,
        "title": item.title,
        "starts_at": item.occasion.local_start.isoformat(timespec="seconds"),
        "ends_at": item.occasion.local_end.isoformat(timespec="seconds"),
        "place": item.place or None,
        "state": item.state,
        "standing": item.standing,
        "reference": item.reference,
    }


def title_of(step: Step) -> str:
    """Name a step by its first occasion, and so without its time."""
    return next((item.title for item in items_of(step)), step.label)


def _as_days(item: Resolved) -> Resolved:
    """Widen a stretch of time to its days, since its first minute is no time that anybody named."""
    if not isinstance(window := item.value, Window) or window.around:
        return item
    last = (window.end - timedelta(seconds=1)).astimezone(ZoneInfo(window.zone)).date()
    return item.but(value=Window.whole(window.day, window.zone).but(end=Window.whole(last, window.zone).end))


def _title(step: Step, occasion: Occasion) -> str:
    """Name an occasion that its adapter gave no title. Unlike a step's label, this leaves out the time."""
    offer, noun = step.picked or step.hand_off, step.noun.capitalize()
    if offer and offer.seller:
        return offer.seller if offer.title == offer.seller else f"{offer.title} at {offer.seller}"
    if occasion.is_a_journey:
        end = occasion.destination
        return f"{noun} to {end.address.partition(',')[0] if isinstance(end, Place) else end}"
    return f"{noun}: {offer.title}" if offer else noun


def _for_whom(step: Step) -> str:
    """Name the person whose visit it is, if another has booked it for them. A domain lists that person first."""
    people = [it.value for it in step.request.values.values() if isinstance(it.value, Person) and it.value.given_name]
    is_for_another = len({(it.given_name, it.family_name) for it in people}) > 1
    return (
        f", for {people[0].given_name}" if is_for_another and step.picked and itinerary.is_a_slot(step.picked) else ""
    )


def _place_in_the_day(item: AgendaItem) -> datetime:
    start = item.occasion.local_start
    return start.replace(hour=23, minute=59) if item.occasion.is_whole_days else start
