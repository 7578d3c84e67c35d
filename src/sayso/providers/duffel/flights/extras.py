"""Adds to an offer what the request wants with the fare: seats, checked bags and loyalty numbers."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, cast

from sayso.domains import flight
from sayso.domains.flight import CHECKED_BAGS, LOYALTY, SEAT
from sayso.kit import Extra, Failure, Money, Offer, Price, Refusal, Term, Values
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.flights import bags, party, schemas, seating, wording
from sayso.providers.duffel.flights.party import Member

_LOST_ON_A_CHANGE = Term(label="Seats and extra bags", text="Lost if you change their flight, and may not be refunded")


async def added_to(call: DuffelCall, offer: Offer, listed: schemas.Offer, shown: Offer) -> Offer:
    """Return the bare `offer` with its extras. `shown` is the same offer as it was last quoted."""
    members = party.of(listed, call.values)
    seated = [it for it in members if not it.is_on_a_lap]
    if any(wish.kind or wish.numbers for wish in flight.seat_wishes(call.values)):
        held = cast(dict[str, list[str]], shown.private.get("seats", {}))
        offer = _with_seats(offer, listed, await _seat_maps(call, listed), call.values, seated, held)
    if wanted := call.values.get(CHECKED_BAGS):
        offer = _with_bags(offer, listed, wanted, seated)
    offer = _with_loyalty(offer, listed, call.values, members)
    if not offer.extras:
        return offer
    total = Money.of(listed.total_amount + sum(it.price.amount for it in offer.extras), listed.total_currency)
    return offer.but(price=Price.exactly(total), notes=(*offer.notes, _LOST_ON_A_CHANGE))


async def _seat_maps(call: DuffelCall, listed: schemas.Offer) -> dict[str | None, schemas.SeatMap]:
    try:
        maps = await api.get(call, "/air/seat_maps", list[schemas.SeatMap], offer_id=listed.id)
    except Refusal as refusal:
        if refusal.failure is not Failure.INVALID:
            raise
        return {}  # the airline has none to give, and its fare can still be booked
    return {it.segment_id: it for it in maps}


def _with_seats(
    offer: Offer,
    listed: schemas.Offer,
    maps: dict[str | None, schemas.SeatMap],
    values: Values,
    seated: list[Member],
    held: dict[str, list[str]],
) -> Offer:
    wishes = [wish for part, wish in zip(listed.slices, flight.seat_wishes(values), strict=True) for _ in part.segments]
    chosen, unmet = {}, defaultdict(list)
    for (name, segment), wish in zip(wording.flights_by_name(listed.slices).items(), wishes, strict=True):
        if not (wish.kind or wish.numbers):
            continue
        if segment.id not in maps:
            unmet["the airline lets no seat be chosen here"].append(name)
            continue
        key = f"{name} {wish.kind}"  # so that seats are not held on to once the wish has changed
        try:
            seats = seating.choose(
                seating.rows_of(maps[segment.id], listed.total_currency), wish, seated, held.get(key, ())
            )
        except seating.NoSeatError as reason:
            unmet[str(reason)].append(name)
            continue
        chosen[key] = [it.number for it in seats]
        offer = _with_one_flights_seats(offer, name, seats, seated, listed.total_currency)
    reasons = [f"From {' and '.join(names)}, {reason}." for reason, names in unmet.items()]
    return _going_without(offer, SEAT.name, reasons).but(private=offer.private | {"seats": chosen})


def _with_one_flights_seats(
    offer: Offer, name: str, seats: list[seating.Seat], seated: list[Member], currency: str
) -> Offer:
    pairs = list(zip(seated, seats, strict=True))
    extra = Extra(
        label=wording.seats_label(name, len(seats)),
        text=wording.by_traveller([(member.name, str(seat)) for member, seat in pairs], len(seated)),
        price=Money.of(seating.cost(seats, seated), currency),
    )
    conditions = "; ".join(dict.fromkeys(text.rstrip(". ") for seat in seats for text in seat.disclosures))
    terms = (Term(label=f"Seat rules, {name}", text=conditions),) if conditions else ()
    services = ((seat.services[member.id].id, 1) for member, seat in pairs)
    return _buying(offer, extra, services).but(terms=offer.terms + terms)


def _with_bags(offer: Offer, listed: schemas.Offer, wanted: int, seated: list[Member]) -> Offer:
    by_legs: dict[tuple[int, ...], list[tuple[Member, bags.Purchase]]] = defaultdict(list)
    fewest = [wanted] * len(listed.slices)
    for member in seated:
        purchases, has = bags.to_buy(listed, member.id, wanted)
        fewest = [min(pair) for pair in zip(fewest, has, strict=True)]
        for purchase in purchases:
            by_legs[purchase.legs].append((member, purchase))
    names = wording.leg_names(listed.slices)
    for legs, bought in sorted(by_legs.items()):
        extra = Extra(
            label=wording.bags_label(legs, names),
            text=wording.bags_bought([(who.name, it.service, it.quantity) for who, it in bought], len(seated)),
            price=Money.of(
                sum((it.service.total_amount * it.quantity for _, it in bought), Decimal()), listed.total_currency
            ),
        )
        offer = _buying(offer, extra, ((it.service.id, it.quantity) for _, it in bought))
    reasons = [
        f"From {name}, you can have {f'only {count} each' if count else 'none'}, as the airline sells no more here."
        for name, count in zip(names, fewest, strict=True)
        if count < wanted
    ]
    if by_legs or not reasons:
        rest = "plus the extra bags in the price" if by_legs else "so no extra bag is bought"
        row = Term(label="Bags", text=f"{wording.bags(listed.slices)} in the fare, {rest}")
        offer = offer.but(terms=tuple(row if it.label == row.label else it for it in offer.terms))
    return _going_without(offer, CHECKED_BAGS.name, reasons)


def _with_loyalty(offer: Offer, listed: schemas.Offer, values: Values, members: list[Member]) -> Offer:
    """Duffel drops any other programme without a word, so the card says which."""
    supported = listed.supported_loyalty_programmes or []
    for member in members:
        field, accounts = LOYALTY.nth(member.number), flight.loyalty_accounts(values, member.number)
        if others := " or ".join(dict.fromkeys(it.airline for it in accounts if it.airline not in supported)):
            reason = f"This fare takes no {others} number"
            if sent := ", ".join(str(it) for it in accounts if it.airline in supported):
                note = Term(label=f"{field.label} sent", text=f"Only {sent}. {reason}")
                offer = offer.but(notes=(*offer.notes, note))
            else:
                offer = _going_without(offer, field.name, [f"{reason}."])
    return offer.but(private=offer.private | {"programmes": supported})


def _buying(offer: Offer, extra: Extra, services: Iterable[tuple[str, int]]) -> Offer:
    """Add a line to the price, and its services to the order. Their ids may differ at each reading of the offer."""
    earlier = cast(list[Any], offer.private.get("services", []))
    added = [{"id": service, "quantity": quantity} for service, quantity in services]
    return offer.but(extras=(*offer.extras, extra), private=offer.private | {"services": earlier + added})


def _going_without(offer: Offer, field: str, reasons: list[str]) -> Offer:
    return offer.but(unmet=offer.unmet | {field: " ".join(reasons)}) if reasons else offer
