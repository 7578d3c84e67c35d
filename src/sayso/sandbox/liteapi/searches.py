"""From a place to a price: search for rates, then prebook one of them."""

import secrets

from starlette.responses import JSONResponse, Response

from sayso.sandbox import documents, faults, quotes
from sayso.sandbox.calls import Call
from sayso.sandbox.faults import Fault
from sayso.sandbox.liteapi import offers, views
from sayso.sandbox.liteapi.errors import refuse
from sayso.sandbox.liteapi.offers import PLANS, TTL_SECONDS, Offer
from sayso.sandbox.liteapi.shapes import NewPrebook, Search, Stay


def search(call: Call) -> Response:
    asked = call.json(Search)
    ids = asked.hotel_ids or offers.hotel_ids_near(asked.latitude or 0, asked.longitude or 0)
    if asked.nights < 1 or asked.checkin < offers.hotel_with_id(ids[0]).town.local(call.now).date():
        raise refuse(4002, "checkin must not be past, and checkout must be after it")
    found = {it: of_hotel for it in ids[: asked.limit] if (of_hotel := _offers(call, asked, it))}
    if not found:
        return Response(status_code=204)
    quotes.note_shown(call, TTL_SECONDS)
    rows = [{"hotelId": it, "roomTypes": list(map(views.room_type, of_hotel))} for it, of_hotel in found.items()]
    described = {"hotels": list(map(views.hotel, found))} if asked.include_hotel_data or not asked.hotel_ids else {}
    return JSONResponse({"data": rows, "guestLevel": 0, "sandbox": True, **described})


def prebook(call: Call) -> Response:
    offer_id = call.json(NewPrebook).offer_id
    listed = offers.with_id(offer_id)
    if call.now >= listed.searched_at + TTL_SECONDS or faults.strike(call, Fault.OFFER_VANISHES):
        raise refuse(4040, "outdated offerId")
    offer, prebook_id = _as_it_stands(call, listed), secrets.token_hex(5)
    documents.put(call, "liteapi", "prebook", prebook_id, {"offer": offer.id, "expires_at": call.now + TTL_SECONDS})
    data = {
        "prebookId": prebook_id,
        "offerId": offer_id,
        "hotelId": offer.hotel_id,
        **offer.stay.model_dump(mode="json", include={"checkin", "checkout", "currency"}),
        "termsAndConditions": "",
        "roomTypes": [{"rates": views.rates(offer, prebooked=True)}],
        "price": offer.cents / 100,
        "priceDifferencePercent": round(100 * (offer.cents - listed.cents) / listed.cents),
        "cancellationChanged": offer.refundable != listed.refundable,
        "boardChanged": offer.plan.board != listed.plan.board,
    }
    return JSONResponse({"data": data, "guestLevel": 0})


def _offers(call: Call, asked: Search, hotel_id: str) -> list[Offer]:
    """Cheapest first."""
    if (asked.hotel_name or "").casefold() not in offers.hotel_with_id(hotel_id).design.name.casefold():
        return []
    stay = Stay.model_validate(asked.model_dump(include=set(Stay.model_fields)))
    return [
        Offer(hotel_id=hotel_id, stay=stay, plan_index=index, surge=quotes.surge(call), searched_at=call.now)
        for index, plan in enumerate(PLANS)
        if (plan.refundable or not asked.refundable_rates_only)
        and (not asked.board_type or plan.board in asked.board_type.split(","))
    ][: asked.max_rates_per_hotel]


def _as_it_stands(call: Call, listed: Offer) -> Offer:
    """Once a rate has been replaced, each prebook of it gets the same replacement."""
    key = f"{call.scope} {listed.id}"
    changes = documents.get(call, "liteapi", "replaced", key) or {}
    if faults.strike(call, Fault.OTHER_ROOM):
        changes["plan_index"] = (listed.plan_index + len(PLANS) // 2) % len(PLANS)
    if faults.strike(call, Fault.WORSE_TERMS):
        changes["worsened"] = True
    if changes:
        documents.put(call, "liteapi", "replaced", key, changes)
    return listed.model_copy(update=changes | {"surge": quotes.surge(call)})
