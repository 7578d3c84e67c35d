"""Searching for flights, and reading one offer again."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec

from sayso.domains import flight
from sayso.domains.flight import ADULTS, CABIN, DEPART, DESTINATION, ORIGIN, RETURN, STOPS, TRAVELLERS, Fare
from sayso.kit import Miss, Money, Need, Offer, Offers, Part, Price, Term, Values, Window
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.flights import schemas, wording

_SHORTLIST = 20
_FIRST_SCREEN = 8
_EVERYONE: tuple[Part, ...] = ("title", "given_name", "family_name", "gender", "born_on")
_CONTACT: tuple[Part, ...] = ("phone", "email")
_DECODER = msgspec.json.Decoder(schemas.Offer)


class _Found(NamedTuple):
    wire: schemas.Offer
    fare: Fare


async def search(call: DuffelCall) -> Offers:
    request, cabin, unmet = _request(call.values), call.values[CABIN], _unmet_by(call.values)
    found, unreadable = await _ask(call, request)
    fitting = [one for one in sorted(found, key=_total) if not unmet(one)]
    offers = Offers(
        items=tuple(_as_offer(one, cabin) for one in _shortlist(fitting)),
        unreadable=unreadable,
        details=tuple(one.fare for one in found),
    )
    if fitting:
        return offers
    if not (found or unreadable) and request.pop("max_connections", None) is not None:  # Duffel applies that itself
        found, _ = await _ask(call, request)
    cheapest = {unmet(one): one for one in sorted(found, key=_total, reverse=True)}
    nearest = sorted(cheapest.items(), key=lambda it: _total(it[1]))
    return offers.but(misses=tuple(Miss(fields=names, offer=_as_offer(one, cabin)) for names, one in nearest))


async def _ask(call: DuffelCall, request: dict[str, Any]) -> tuple[list[_Found], int]:
    answer = await api.ask(call, "/air/offer_requests", request, schemas.OfferRequest, return_offers="true")
    return api.read_each(answer.offers, _read)


def _total(found: _Found) -> Decimal:
    return found.fare.total


async def quote(call: DuffelCall, offer: Offer) -> Offer:
    fresh = await api.get(call, api.path("/air/offers/{}", offer.private["id"]), schemas.Offer)
    return _as_offer(_Found(fresh, schemas.fare(fresh)), call.values[CABIN])


def windows(values: Values) -> list[Window]:
    return [window for window in (values[DEPART], values.get(RETURN)) if window]


def leaving_within(window: Window) -> Callable[[flight.Leg], bool]:
    # A city's airports may be in two zones, so a whole day is a date and not a span.
    day = window.day if window.is_whole_day else None
    return lambda leg: leg.departs.date() == day if day else window.start <= leg.departs < window.end


def _request(values: Values) -> dict[str, Any]:
    there = (values[ORIGIN].airport, values[DESTINATION].airport)
    slices = [
        {"origin": origin, "destination": destination, "departure_date": window.day.isoformat()}
        for (origin, destination), window in zip((there, there[::-1]), windows(values), strict=False)
    ]
    # By age, since airlines differ on who is a child and who an infant.
    passengers = [{"type": "adult"}] * values[ADULTS] + [{"age": age} for age in flight.child_ages(values)]
    limit = {"max_connections": flight.MOST_STOPS[stops]} if (stops := values.get(STOPS)) else {}
    return {"slices": slices, "passengers": passengers, "cabin_class": values[CABIN].replace(" ", "_"), **limit}


def _read(raw: msgspec.Raw) -> _Found:
    offer = _DECODER.decode(raw)
    if offer.partial:
        raise ValueError("a part of a trip, which cannot be booked")
    return _Found(offer, schemas.fare(offer))


def _unmet_by(values: Values) -> Callable[[_Found], tuple[str, ...]]:
    """Make the test of an offer, which names the fields whose wishes it does not meet."""
    refundable, with_a_bag = values.get(flight.REFUNDS), values.get(flight.BAGGAGE)
    most_stops, in_time = flight.MOST_STOPS.get(values.get(STOPS) or ""), [*map(leaving_within, windows(values))]

    def unmet(found: _Found) -> tuple[str, ...]:
        offer, legs = found.wire, found.fare.legs
        refund = offer.conditions.refund_before_departure if offer.conditions else None
        fails = {it.name: not test(leg) for it, test, leg in zip((DEPART, RETURN), in_time, legs, strict=False)}
        fails[STOPS.name] = most_stops is not None and any(leg.stops > most_stops for leg in legs)
        fails[flight.REFUNDS.name] = bool(refundable and not (refund and refund.allowed))
        fails[flight.BAGGAGE.name] = bool(with_a_bag and not wording.checked_bags(offer.slices))
        return tuple(name for name, has_failed in fails.items() if has_failed)

    return unmet


def _shortlist(cheapest_first: list[_Found]) -> list[_Found]:
    """The same flights come once for each fare brand, so different flights get the first screen, the fastest too."""
    by_key: dict[str, _Found] = {}
    by_flights: dict[str, _Found] = {}
    for found in cheapest_first:
        flights = flight.flights_of(found.fare.legs)
        by_flights.setdefault(flights, found)
        by_key.setdefault(_key(flights, found.wire), found)
    distinct = list(by_flights.values())
    non_stop = [found for found in distinct if not any(leg.stops for leg in found.fare.legs)][:1]
    fastest = sorted(distinct, key=lambda found: sum(leg.duration.total_seconds() for leg in found.fare.legs))[:1]
    ranked = (*distinct[:1], *non_stop, *fastest, *distinct[: _FIRST_SCREEN - 2], *by_key.values())
    kept = list({found.fare.id: found for found in ranked}.values())[:_SHORTLIST]
    return sorted(kept[:_FIRST_SCREEN], key=lambda found: found.fare.total) + kept[_FIRST_SCREEN:]


def _key(flights: str, offer: schemas.Offer) -> str:
    return f"{flights} {_brands(offer)}"


def _brands(offer: schemas.Offer) -> str:
    return " / ".join(dict.fromkeys(filter(None, (part.fare_brand_name for part in offer.slices))))


def _as_offer(found: _Found, cabin: str) -> Offer:
    offer, fare = found
    conditions = offer.conditions or schemas.Conditions()
    refunds = wording.condition(conditions.refund_before_departure, "Refundable", "Non-refundable")
    changes = wording.condition(conditions.change_before_departure, "Allowed", "Not allowed")
    total = Money.of(fare.total, fare.currency)
    passengers = sorted(offer.passengers, key=lambda passenger: passenger.age is not None)  # adults first, as asked
    return Offer(
        key=_key(flight.flights_of(fare.legs), offer),
        title=" ".join(filter(None, (offer.owner.name, _brands(offer)))),
        price=Price.exactly(total),
        cancellation=refunds,
        refundable=wording.is_refundable(conditions.refund_before_departure, total),
        terms=(
            *wording.leg_terms(fare.legs),
            *wording.cabin_terms(fare.legs, cabin),
            Term(label="Bags", text=wording.bags(offer.slices)),
            Term(label="Changes", text=changes or "unknown"),
        ),
        facts=(
            wording.bags_fact(offer.slices),
            wording.refunds_fact(conditions.refund_before_departure),
            wording.changes_fact(conditions.change_before_departure),
            wording.cabin_fact(fare.legs, cabin),
        ),
        needs=dict(_needs(passengers, passports=offer.passenger_identity_documents_required)),
        itinerary=tuple(leg.occasion for leg in fare.legs),
        journey=sum((leg.duration for leg in fare.legs), timedelta()),
        expires_at=fare.expires_at,
        private={"id": offer.id, "passengers": [{"id": one.id, "type": one.type} for one in passengers]},
    )


def _needs(passengers: list[schemas.Passenger], *, passports: bool) -> Iterator[tuple[str, Need]]:
    documents: tuple[Part, ...] = ("passport",) if passports else ()
    for number, passenger in enumerate(passengers, start=1):
        who = "" if passenger.age is None else f"(aged {passenger.age})"
        yield (
            TRAVELLERS.nth(number).name,
            Need(parts=_EVERYONE + (_CONTACT if number == 1 else ()) + documents, who=who),
        )
