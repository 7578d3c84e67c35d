"""Free times, as offers."""

from datetime import datetime, timedelta
from functools import partial
from itertools import chain

from sayso.domains.nearby import NEAR
from sayso.domains.service import ADDRESS, BUSINESS, JOB, WHEN
from sayso.kit import Failure, Need, Offer, Offers, Refusal, Term, Window, ask_each, matching
from sayso.providers.shared.offers import first_screen_then_more, spread
from sayso.providers.shared.visits import BY_HAND, booking_fact, cancelling_fact, in_utc, is_invented
from sayso.providers.square import api, catalog, policy, staff, visits
from sayso.providers.square.account import Seller, SquareCall
from sayso.providers.square.api import Json
from sayso.providers.square.catalog import Service
from sayso.providers.square.policy import Policy

_MOST_SELLERS = 4
_MOST_SERVICES = 4
_SHORTEST_RANGE, _LONGEST_RANGE = timedelta(days=1), timedelta(days=31)
_HOME_VISIT = Term(label="Where", text="They come to you")


async def search(call: SquareCall) -> Offers:
    values, window = call.values, call.values[WHEN]
    sellers = matching(
        call.account.businesses, name=values.get(BUSINESS), kind=values[JOB], near=values.get(NEAR), zone=window.zone
    )[:_MOST_SELLERS]
    answers = await ask_each(sellers, lambda seller: _free_at(call, seller))
    if not (diaries := [diary for answer in answers.found for diary in answer if diary]):
        raise answers.none_free(f"nothing is free then at {' or '.join(it.name for it in sellers)}")
    listed, every = first_screen_then_more(partial(_shortlist, diaries, window)), tuple(chain.from_iterable(diaries))
    return Offers(items=listed, unreached=answers.unreached, details=every)


async def quote(call: SquareCall, offer: Offer) -> Offer:
    seller = call.account.seller(offer.private["location"])
    terms, start = await _policy(call, seller), _start(offer)
    team = await staff.wanted(call, seller)
    for service in await catalog.services(call, seller):
        if service.id == offer.private["service"]:
            for fresh in await _diary(call, seller, terms, service, team, start, start):
                if fresh.key == offer.key:
                    return fresh
    raise Refusal(Failure.EXPIRED, "it no longer has that time free")


async def _free_at(call: SquareCall, seller: Seller) -> list[list[Offer]]:
    """The free times for each service meant."""
    window, terms = call.values[WHEN], await _policy(call, seller)
    services = catalog.meant(await catalog.services(call, seller), seller, call.values[JOB])[:_MOST_SERVICES]
    team = await staff.wanted(call, seller)
    diaries = [await _diary(call, seller, terms, it, team, window.start, window.end) for it in services]
    return [[offer for offer in diary if window.holds(_start(offer))] for diary in diaries]


async def _policy(call: SquareCall, seller: Seller) -> Policy:
    terms = await policy.of(call, seller)
    if not terms.takes_bookings:
        raise Refusal(Failure.UNAVAILABLE, f"visits cannot be booked online at {seller.name}")
    return terms


async def _diary(
    call: SquareCall,
    seller: Seller,
    terms: Policy,
    service: Service,
    team: dict[str, str],
    since: datetime,
    until: datetime,
) -> list[Offer]:
    """Earliest first. Square bounds the range, so it may run past `until` or stop short of it."""
    since = max(since, call.now)
    until = since + min(max(until - since, _SHORTEST_RANGE), _LONGEST_RANGE)
    by_whom = {"team_member_id_filter": {"any": [*team]}} if team else {}
    wanted = {
        "start_at_range": {"start_at": in_utc(since), "end_at": in_utc(until)},
        "location_id": seller.location_id,
        "segment_filters": [{"service_variation_id": service.id, **by_whom}],
    }
    answer = await api.read(call, seller, "POST", "/bookings/availability/search", {"query": {"filter": wanted}})
    offers = (
        _with_whom(_offer(call, seller, terms, service, slot), team, slot)
        for slot in answer.get("availabilities") or ()
    )
    return sorted({offer.key: offer for offer in offers}.values(), key=_start)  # one, however many staff are free


def _offer(call: SquareCall, seller: Seller, terms: Policy, service: Service, slot: Json) -> Offer:
    visit = visits.occasion(call, seller, slot, at_home=terms.comes_to_you)
    length = f"{catalog.length_of(slot) // timedelta(minutes=1)} min"
    parts = ("team_member_id", "service_variation_id", "service_variation_version", "duration_minutes")
    return Offer(
        key=f"{seller.location_id} {service.id} {in_utc(visit.starts_at)}",
        title=service.name,
        seller=seller.name,
        where=seller.place(invented=is_invented(call)),
        phone=seller.phone,
        price=service.price,
        cancellation=terms.cancellation(visit.starts_at, call.now, seller.timezone),
        refundable=terms.is_refundable(service.price, visit.starts_at, call.now),
        terms=(
            Term(label="Length", text=length),
            *([_HOME_VISIT] if terms.comes_to_you else []),
            *([BY_HAND] if terms.accepts_by_hand else []),
            *terms.terms,
        ),
        facts=(
            _HOME_VISIT if terms.comes_to_you else Term(label="Where", text=seller.address),
            booking_fact(by_hand=terms.accepts_by_hand),
            cancelling_fact(terms.late_fee, terms.words),
        ),
        needs={ADDRESS.name: Need()} if terms.comes_to_you else {},
        itinerary=(visit,),
        private={
            "location": seller.location_id,
            "service": service.id,
            "segments": [{part: segment[part] for part in parts} for segment in slot["appointment_segments"]],
        },
    )


def _with_whom(offer: Offer, team: dict[str, str], slot: Json) -> Offer:
    """Name the member of staff, and so make them a term, only if the user asked for one."""
    if not team:
        return offer
    member = slot["appointment_segments"][0]["team_member_id"]
    return offer.but(key=f"{offer.key} {member}", title=f"{offer.title} with {team[member]}")


def _shortlist(diaries: list[list[Offer]], window: Window, most: int) -> tuple[Offer, ...]:
    """Each seller and service gets an equal share of the list."""
    share, around = max(most // len(diaries), 1), window.around

    def order(offer: Offer) -> timedelta:
        return abs(_start(offer) - (around or window.start))

    shares = (sorted(diary, key=order)[:share] if around else spread(diary, share) for diary in diaries)
    return tuple(sorted((offer for offers in shares for offer in offers), key=order))


def _start(offer: Offer) -> datetime:
    return offer.itinerary[0].starts_at
