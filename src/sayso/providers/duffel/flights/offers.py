"""Searching for flights, and reading one offer again."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec

from sayso.domains import fares, flight
from sayso.domains.fares import Fare
from sayso.domains.flight import ADULTS, BABY, CABIN, CHECKED_BAGS, IN_A_SEAT, LAP_AGE, STOPS, TRAVELLERS
from sayso.kit import Miss, Money, Need, Offer, Offers, Part, Price, Refusal, Term, Values, Window
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.flights import extras, party, schemas, wording
from sayso.providers.shared.rows import read_each

_SHORTLIST = 20
_FIRST_SCREEN = 8
_EVERYONE: tuple[Part, ...] = ("title", "given_name", "family_name", "gender", "born_on")
_CONTACT: tuple[Part, ...] = ("phone", "email")
_DECODER = msgspec.json.Decoder(schemas.Offer)


class _Found(NamedTuple):
    listed: schemas.Offer
    fare: Fare


async def search(call: DuffelCall) -> Offers:
    values = call.values
    request, unmet = _request(values), _unmet_by(values)
    found, unreadable = await _ask(call, request)
    fitting = [one for one in sorted(found, key=_total) if not unmet(one)]
    offers = Offers(
        items=tuple(_as_offer(one, values) for one in _shortlist(fitting)),
        unreadable=unreadable,
        details=tuple(one.fare for one in found),
    )
    if fitting:
        return offers
    # Duffel applies these two wishes itself, so what they rule out has to be asked for without them.
    looser = _request(Values({name: it for name, it in values.by_name.items() if name not in (STOPS.name, BABY.name)}))
    if not (found or unreadable) and looser != request:
        with suppress(Refusal):  # there may be too few laps
            found, _ = await _ask(call, looser)
    cheapest = {unmet(one): one for one in sorted(found, key=_total, reverse=True)}
    nearest = sorted(cheapest.items(), key=lambda it: _total(it[1]))
    return offers.but(misses=tuple(Miss(fields=names, offer=_as_offer(one, values)) for names, one in nearest))


async def _ask(call: DuffelCall, request: dict[str, Any]) -> tuple[list[_Found], int]:
    answer = await api.ask(call, "/air/offer_requests", request, schemas.OfferRequest, return_offers="true")
    return read_each(answer.offers, _read)


def _total(found: _Found) -> Decimal:
    return found.fare.total


async def quote(call: DuffelCall, offer: Offer) -> Offer:
    with_bags = {"return_available_services": "true"} if call.values.get(CHECKED_BAGS) else {}
    fresh = await api.get(call, api.path("/air/offers/{}", offer.private["id"]), schemas.Offer, **with_bags)
    return await extras.added_to(call, _as_offer(_Found(fresh, schemas.fare(fresh)), call.values), fresh, offer)


def leaving_within(window: Window) -> Callable[[fares.Leg], bool]:
    # A city's airports may be in two zones, so a whole day is a date and not a span.
    day = window.day if window.is_whole_day else None
    return lambda leg: leg.departs.date() == day if day else window.holds(leg.departs)


def _request(values: Values) -> dict[str, Any]:
    slices = [
        {"origin": it.origin.airport, "destination": it.destination.airport, "departure_date": str(it.window.day)}
        for it in flight.routes(values)
    ]
    # By age, since airlines differ on who is a child and who an infant.
    seated = {"fare_type": party.INFANT_WITH_SEAT} if values.get(BABY) == IN_A_SEAT else {}
    children = [{"age": age, **(seated if age < LAP_AGE else {})} for age in flight.child_ages(values)]
    passengers = [*[{"type": "adult"}] * values[ADULTS], *children]
    limit = {"max_connections": flight.MOST_STOPS[stops]} if (stops := values.get(STOPS)) else {}
    return {"slices": slices, "passengers": passengers, "cabin_class": values[CABIN].replace(" ", "_"), **limit}


def _read(raw: msgspec.Raw) -> _Found:
    offer = _DECODER.decode(raw)
    if offer.partial:
        raise ValueError("a part of a trip, which cannot be booked")
    return _Found(offer, schemas.fare(offer))


def _unmet_by(values: Values) -> Callable[[_Found], tuple[str, ...]]:
    """Make the test of an offer, which names the fields whose wishes it does not meet."""
    baby, asked = values.get(BABY), flight.routes(values)
    refundable, with_a_bag = values.get(flight.REFUNDS), values.get(flight.BAGGAGE)
    most_stops, in_time = flight.MOST_STOPS.get(values.get(STOPS) or ""), [leaving_within(it.window) for it in asked]

    def unmet(found: _Found) -> tuple[str, ...]:
        offer, legs = found.listed, found.fare.legs
        refund = offer.conditions.refund_before_departure if offer.conditions else None
        fails = {it.window_field: not test(leg) for it, test, leg in zip(asked, in_time, legs, strict=False)}
        fails[STOPS.name] = most_stops is not None and any(leg.stops > most_stops for leg in legs)
        fails[flight.REFUNDS.name] = bool(refundable and not (refund and refund.allowed))
        fails[flight.BAGGAGE.name] = bool(with_a_bag and not wording.checked_bags(offer.slices))
        babies = (it for it in party.of(offer, values) if it.is_a_baby) if baby else ()
        fails[BABY.name] = any(it.is_on_a_lap == (baby == IN_A_SEAT) for it in babies)
        return tuple(name for name, has_failed in fails.items() if has_failed)

    return unmet


def _shortlist(cheapest_first: list[_Found]) -> list[_Found]:
    """The same flights come once for each fare brand, so different flights get the first screen, the fastest too."""
    by_key: dict[str, _Found] = {}
    by_flights: dict[str, _Found] = {}
    for found in cheapest_first:
        flights = fares.flights_of(found.fare.legs)
        by_flights.setdefault(flights, found)
        by_key.setdefault(_key(flights, found.listed), found)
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


def _as_offer(found: _Found, values: Values) -> Offer:
    offer, fare = found
    cabin, members = values[CABIN], party.of(offer, values)
    conditions = offer.conditions or schemas.Conditions()
    refunds = wording.condition(conditions.refund_before_departure, "Refundable", "Non-refundable")
    changes = wording.condition(conditions.change_before_departure, "Allowed", "Not allowed")
    total = Money.of(fare.total, fare.currency)
    title = " ".join(filter(None, (offer.owner.name, _brands(offer))))
    return Offer(
        key=_key(fares.flights_of(fare.legs), offer),
        title=wording.with_operators(title, fare.legs, offer.owner.name),
        price=Price.exactly(total),
        cancellation=refunds,
        refundable=wording.is_refundable(conditions.refund_before_departure, total),
        terms=(
            *wording.leg_terms(fare.legs, wording.directions(values)),
            *wording.baby_terms(members),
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
        needs=dict(_needs(members, passports=offer.passenger_identity_documents_required)),
        itinerary=tuple(leg.occasion for leg in fare.legs),
        journey=sum((leg.duration for leg in fare.legs), timedelta()),
        expires_at=fare.expires_at,
        private={"id": offer.id, "passengers": [{"id": it.id, "on_a_lap": it.is_on_a_lap} for it in members]},
    )


def _needs(members: list[party.Member], *, passports: bool) -> Iterator[tuple[str, Need]]:
    documents: tuple[Part, ...] = ("passport",) if passports else ()
    for it in members:
        parts = _EVERYONE + (_CONTACT if it.number == 1 else ()) + documents
        yield TRAVELLERS.nth(it.number).name, Need(parts=parts, who="" if it.age is None else f"(aged {it.age})")
