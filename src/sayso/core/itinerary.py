"""When and where a step takes the user, and what else that runs into."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from sayso.core.plans import Plan, Step
from sayso.core.request import Resolved, places_in
from sayso.kit import Occasion, Offer, When, Window

USUAL_LENGTH = timedelta(hours=1)


def of_offer(offer: Offer | None, values: Mapping[str, Resolved], now: datetime) -> tuple[Occasion, ...]:
    if offer and offer.itinerary:
        return offer.itinerary
    held = [item.value for item in values.values()]
    places = [offer.where] if offer and offer.where else places_in(values)
    where = {"origin": places[0], "destination": places[-1]} if places else {}
    if when := next((value for value in held if isinstance(value, When)), None):
        start = when.at or now + ((offer and offer.wait) or timedelta())
        end = start + ((offer and offer.journey) or USUAL_LENGTH)
        return (Occasion(starts_at=start, ends_at=end, zone=when.zone).but(**where),)
    if windows := [value for value in held if isinstance(value, Window)]:
        first, last = windows[0], windows[-1]
        if last is first and first.around:
            end = first.around + USUAL_LENGTH
            return (Occasion(starts_at=first.around, ends_at=end, zone=first.zone).but(**where),)
        end = first.end if last is first else last.start
        return (Occasion(starts_at=first.start, ends_at=end, zone=first.zone).but(**where),)
    return ()


def of_step(step: Step) -> tuple[Occasion, ...]:
    """Return when and where a booked step takes the user. An unbooked one takes them nowhere."""
    if step.booking is None:
        return ()
    booked_at = step.purchase.charges[0].at if step.purchase.charges else step.moved_at
    return step.booking.itinerary or of_offer(step.purchase.offer, step.request.values, booked_at)


def of_all(plans: Iterable[Plan]) -> dict[str, tuple[Occasion, ...]]:
    """Return the itinerary of each step that is booked, or was and took place, by its id."""
    return {step.id: of_step(step) for plan in plans for step in plan.steps.values() if step.stands}


def has_moved(before: Step, after: Step) -> bool:
    """Say whether a booking's times or places have changed. What they are called does not count."""
    old, new = ([it.but(title="", note="") for it in of_step(step)] for step in (before, after))
    return old != new


def overlap(some: Iterable[Occasion], others: tuple[Occasion, ...]) -> bool:
    return any(_share_any_time(one, other) for one in some for other in others)


def _share_any_time(one: Occasion, other: Occasion) -> bool:
    if one.is_whole_days and other.is_whole_days:  # by their dates, since midnight differs from zone to zone
        return one.local_start.date() < other.local_end.date() and other.local_start.date() < one.local_end.date()
    return one.starts_at < other.ends_at and other.starts_at < one.ends_at


def is_a_slot(offer: Offer) -> bool:
    """Say whether an offer is a time at a business."""
    return bool(offer.seller and offer.itinerary)


def start_time(occasion: Occasion) -> When:
    """Return an occasion's start as the value of a field."""
    return When(at=occasion.starts_at, zone=occasion.zone)
