"""What a request keeps of its visit when it is changed: the business, the day and the time."""

from collections.abc import Iterable, Mapping
from typing import Any

from sayso.core import itinerary
from sayso.core.plans import Step
from sayso.core.request import Given, Source, values_of
from sayso.kit import Adapter, Field, Offer, When


def as_settled(adapter: Adapter[Any], step: Step, changes: Mapping[str, Given]) -> dict[str, Given]:
    """Add to a request what its offer has settled, so that "make it 8" means at the same place, on the same day."""
    given, offer, seller = dict(step.request.given), step.picked, adapter.domain.seller
    if not (seller and offer and offer.seller and changes):
        return given
    moves = [field for field in adapter.fields if field.name in changes and field.searched]
    if any(field.type in ("place", "choice") for field in moves):
        return at_any_seller(adapter, step)
    given |= _on_its_day(offer, given, moves) | (_at_its_time(adapter, step, offer, changes) if moves else {})
    if moves and seller not in given:
        given[seller] = Given(value=offer.seller, source=Source.ASSUMED)
    return given


def as_amended(adapter: Adapter[Any], step: Step, changes: Mapping[str, Given]) -> dict[str, Given]:
    """Return what a change to a booking has come to. An hour alone is on the day last shown, or else the day booked."""
    amendment = step.request.amendment
    given = dict(amendment.given) if amendment else {}
    shown = (step.proposal and step.proposal.offer, *step.search.offers) if amendment else ()
    visit = next((it for it in (*shown, step.purchase.offer) if it and it.seller), None)
    if visit is None:
        return given
    kept = _at_its_time(adapter, step, visit, changes)
    return kept | given | _on_its_day(visit, given, [it for it in adapter.fields if it.name in changes])


def at_any_seller(adapter: Adapter[Any], step: Step) -> dict[str, Given]:
    """Return the request without a business that was only assumed from an earlier offer."""
    given = step.request.given.items()
    return {name: it for name, it in given if name != adapter.domain.seller or it.source is not Source.ASSUMED}


def _on_its_day(visit: Offer, given: Mapping[str, Given], fields: Iterable[Field[Any]]) -> dict[str, Given]:
    """Have each time among the fields be read against a visit's own."""
    if not visit.itinerary:
        return {}
    was = itinerary.start_time(visit.itinerary[0])
    times = (field.name for field in fields if field.type in ("time", "window"))
    return {name: given.get(name, Given()).but(value=None, earlier=was) for name in times}


def _at_its_time(adapter: Adapter[Any], step: Step, visit: Offer, changes: Mapping[str, Given]) -> dict[str, Given]:
    """Keep a visit's own time through a change of something else, where another time was first asked for."""
    if not visit.itinerary:
        return {}
    own, asked = itinerary.start_time(visit.itinerary[0]), values_of(step.request.values)
    times = (it.name for it in adapter.fields if it.type == "time" and it.name not in changes)
    others = (name for name in times if isinstance(when := asked.by_name.get(name), When) and when.at != own.at)
    return dict.fromkeys(others, Given(value=own, source=Source.ASSUMED))
