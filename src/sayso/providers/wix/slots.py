"""Free tables, as offers. Nothing is held to make one."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from sayso.domains.nearby import NEAR
from sayso.domains.table import CUISINE, GUEST, NOTE, PARTY, RESTAURANT, TIME
from sayso.kit import Failure, Money, Need, Offer, Offers, Price, Refusal, Term, ask_each, describe_time, matching
from sayso.providers.shared.offers import stated
from sayso.providers.shared.visits import BY_HAND, SELF_BOOKED, booking_fact, cancelling_fact, is_invented, ways_to_book
from sayso.providers.wix import api, policy
from sayso.providers.wix.account import Restaurant, WixCall
from sayso.providers.wix.api import Json
from sayso.providers.wix.policy import Policy

_MOST_RESTAURANTS = 8
_MOST_TIMES = 5
_NEAR_ENOUGH = timedelta(hours=2)
_SLOTS_EACH_SIDE = 24  # two hours of them, even five minutes apart
_THE_MEAL = Term(label="The meal", text="Not included. You pay at the restaurant")


async def search(call: WixCall) -> Offers:
    values = call.values
    restaurants = matching(
        call.account.businesses,
        name=values.get(RESTAURANT),
        kind=values.get(CUISINE),
        near=values.get(NEAR),
        zone=values[TIME].zone,
    )[:_MOST_RESTAURANTS]
    wanted = values[TIME].at or call.now
    answers = await ask_each(restaurants, lambda it: _offers(call, it, wanted, each_side=_SLOTS_EACH_SIDE))
    if not (lists := [answer for answer in answers.found if answer]):
        names = " or ".join(it.name for it in restaurants)
        raise answers.none_free(f"no table for {values[PARTY]} is free near that time at {names}")
    offers = lists[0][:_MOST_TIMES] if len(lists) == 1 else [nearest for nearest, *_ in lists]
    return Offers(
        items=tuple(sorted(offers, key=lambda offer: bool(offer.do_it_yourself))), unreached=answers.unreached
    )


async def quote(call: WixCall, offer: Offer) -> Offer:
    restaurant = call.account.restaurant(offer.private["location"])
    for fresh in await _offers(call, restaurant, offer.itinerary[0].starts_at, each_side=0):
        if fresh.key == offer.key:
            return fresh
        if fresh.do_it_yourself:
            raise Refusal(Failure.EXPIRED, "it can no longer be reserved from here")
    raise Refusal(Failure.EXPIRED, "it no longer has that table free")


async def _offers(call: WixCall, restaurant: Restaurant, wanted: datetime, *, each_side: int) -> list[Offer]:
    """Nearest in time first."""
    terms = await policy.of(call, restaurant, call.values[PARTY])
    if terms.closed:
        raise Refusal(Failure.UNAVAILABLE, terms.closed)
    if terms.wrong_size:
        ask_them = f"call {restaurant.phone}" if restaurant.phone else "contact them"
        return [_hand_off(call, restaurant, terms, terms.wrong_size, None).but(do_it_yourself=ask_them)]
    asked = {
        "reservationLocationId": restaurant.location_id,
        "date": api.instant(wanted),
        "partySize": call.values[PARTY],
        "slotsBefore": each_side,
        "slotsAfter": each_side,
    }
    slots = (await api.read(call, restaurant, "POST", api.TIME_SLOTS, asked)).get("timeSlots") or ()
    free = [it for it in slots if it["status"] == "AVAILABLE" and abs(_start(it) - wanted) <= _NEAR_ENOUGH]
    free = [it for it in free if terms.least_ahead <= _start(it) - call.now <= terms.most_ahead]
    free.sort(key=lambda slot: abs(_start(slot) - wanted))
    if free and terms.hand_off:
        return [_hand_off(call, restaurant, terms, terms.hand_off, _start(free[0]))]
    return [_offer(call, restaurant, terms, slot) for slot in free]


def _offer(call: WixCall, restaurant: Restaurant, terms: Policy, slot: Json) -> Offer:
    start, by_hand, invented = _start(slot), bool(slot.get("manualApproval")), is_invented(call)
    return Offer(
        key=f"{restaurant.location_id} {api.instant(start)}",
        title=f"Table for {call.values[PARTY]}",
        seller=restaurant.name,
        where=restaurant.place(invented=invented),
        phone=restaurant.phone,
        price=Price.exactly(Money.of(0, restaurant.currency)),
        cancellation=terms.cancellation(start, call.now, restaurant.timezone),
        terms=(BY_HAND, *terms.terms) if by_hand else terms.terms,
        notes=(*_other_clock(call, restaurant), _THE_MEAL),
        facts=_facts(restaurant, terms, booking_fact(by_hand=by_hand)),
        needs={GUEST.name: Need(parts=terms.parts)},
        questions=terms.questions,
        unmet={} if terms.note_field else {NOTE.name: _no_notes(restaurant)},
        itinerary=(restaurant.visit(start, timedelta(minutes=slot["duration"]), invented=invented),),
        private={"location": restaurant.location_id, "note_field": terms.note_field},
    )


def _no_notes(restaurant: Restaurant) -> str:
    return (
        f"Their form has no place for it, so tell them yourself{f' on {restaurant.phone}' if restaurant.phone else ''}."
    )


def _hand_off(call: WixCall, restaurant: Restaurant, terms: Policy, why: str, nearest: datetime | None) -> Offer:
    """It has no itinerary, since the user settles the time with the restaurant."""
    return Offer(
        key=restaurant.location_id,
        title=restaurant.name,
        seller=restaurant.name,
        where=restaurant.place(invented=is_invented(call)),
        phone=restaurant.phone,
        price=None,
        notes=stated({"Why": why, "Nearest free time": describe_time(nearest, restaurant.timezone) if nearest else ""}),
        facts=_facts(restaurant, terms, SELF_BOOKED),
        do_it_yourself=ways_to_book(restaurant),
    )


def _other_clock(call: WixCall, restaurant: Restaurant) -> tuple[Term, ...]:
    """The hour was read before the restaurant was known, so it is the user's unless they named the town."""
    asked = call.values[TIME]
    if asked.at is None or _clock(asked.at, asked.zone) == _clock(asked.at, restaurant.timezone):
        return ()
    both = f"{asked} is {describe_time(asked.at, restaurant.timezone)} there"
    return (Term(label="Another time zone", text=f"{both}. To go by its clock, say which town it is in"),)


def _facts(restaurant: Restaurant, terms: Policy, booking: Term) -> tuple[Term, ...]:
    return (
        Term(label="Cuisine", text=", ".join(restaurant.kinds).title() or "Cuisine unknown"),
        Term(label="Address", text=restaurant.address),
        booking,
        cancelling_fact(terms.late_fee, terms.words),
    )


def _clock(moment: datetime, zone: str) -> time:
    return moment.astimezone(ZoneInfo(zone)).time()


def _start(slot: Json) -> datetime:
    return datetime.fromisoformat(slot["startDate"])


async def probe(call: WixCall) -> None:
    for restaurant in call.account.businesses:
        await api.read(call, restaurant, "GET", api.location_path(restaurant))
