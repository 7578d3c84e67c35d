"""Which of a provider's offers are what a watch is for."""

import zlib
from collections.abc import Iterable, Mapping
from datetime import datetime

from sayso.core import costs, itinerary, offers
from sayso.core.plans import Step
from sayso.core.request import Resolved, times_in
from sayso.core.standing_requests.kinds import Watch
from sayso.kit import Offer


def matches(watch: Watch, search: Step, booked: Step | None, found: Iterable[Offer], now: datetime) -> list[Offer]:
    """List the offers that fit, in the provider's order. `search` is the watch's request as a step."""
    moment, legs = offers.moment_asked_for(search), itinerary.of_step(booked) if booked else ()
    booked_start = legs[0].starts_at if legs else None

    def is_in_time(offer: Offer) -> bool:
        if not offer.itinerary:
            return True
        start = offer.itinerary[0].starts_at
        if watch.earlier and booked_start and start >= booked_start:
            return False
        if offer.seller and moment and not (watch.earlier and moment.at == booked_start):
            return now < start == moment.at
        return not offer.seller or now < start

    # To better a booking, a find must be the same thing, and not just one that the same search brings up.
    taken = booked.purchase.offer if booked and asks_for_the_same(watch.values, booked) else None
    alike = (it for it in found if not (taken and (taken.seller or taken.where)) or it.title == taken.title)
    if taken and booked and watch.budget and not differences(watch.values, booked):  # so it is for a lower price
        alike = (it for it in alike if _is_cheaper(it, taken))
    return [it for it in alike if not it.do_it_yourself and is_in_time(it) and _is_cheap_enough(watch, it)]


def differences(wanted: Mapping[str, Resolved], step: Step) -> set[str]:
    """Name the fields for which a watch and a step have different values."""
    held = step.request.values
    return {name for name in wanted.keys() & held.keys() if wanted[name].value != held[name].value}


def asks_for_the_same(wanted: Mapping[str, Resolved], booked: Step) -> bool:
    """Say whether a watch differs from a booking in nothing but its times."""
    return differences(wanted, booked) <= times_in(wanted).keys()


def other_currency(watch: Watch, found: Iterable[Offer]) -> str | None:
    """Name the currency of the offers, if none of them can be compared with the watch's limit."""
    currencies = {it.price.high.currency for it in found if it.price}
    return min(currencies) if watch.budget and currencies and watch.budget.currency not in currencies else None


def fingerprint(offer: Offer) -> str:
    """Return a short name for a find, which is the same each time that it is found."""
    return f"{zlib.crc32(offer.key.encode()):08x}"


def _is_cheaper(offer: Offer, taken: Offer) -> bool:
    """Compare all that is known of two prices. One that cannot be compared is left to the user."""
    paid = {it.currency: it.amount for it in costs.all_in(taken).amounts}
    return all(it.currency not in paid or it.amount < paid[it.currency] for it in costs.all_in(offer).amounts)


def _is_cheap_enough(watch: Watch, offer: Offer) -> bool:
    """Say whether an offer is within the watch's budget. An unknown later sum bars nothing, and the card flags it."""
    if watch.budget is None:
        return True
    return offer.price is not None and all(it.within(watch.budget) for it in costs.all_in(offer).amounts)
