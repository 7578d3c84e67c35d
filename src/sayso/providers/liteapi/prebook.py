"""Reading a rate as it stands after the yes, which LiteAPI calls a prebook.

A prebook is sent as a read, from `quote`, and not as a hold. It names no guest and moves no money, nothing can release
it, and its id may be booked any number of times, so it cannot stand for a room that is set aside. LiteAPI's guide calls
it a check, though its GraphQL page says that it locks the price and availability for a short while. No field of a stay
is `priced`, so none is ever sent before the user has confirmed that rate.

It must come before the claim, because it is the only place where the true terms appear: it may put another rate in
place of one that has sold out, and may add remarks, such as a resort fee. As a quote, all of that is compared with the
card by the gate, and any difference is a new card. From within `send` it could only be refused, never shown.
"""

from sayso.domains.stay import CHECK_IN, CHECK_OUT
from sayso.kit import Failure, Money, Offer, Refusal, Term
from sayso.providers.liteapi import api, offers, rates, schemas
from sayso.providers.liteapi.api import LiteApiCall
from sayso.providers.shared.stays.offers import Hotel

_SUBSTITUTE = Term(label="Rate", text="a substitute for the one that you picked")


async def quote(call: LiteApiCall, offer: Offer) -> Offer:
    hotel = Hotel.model_validate(offer.private["hotel"])
    priced = (await rates.reprice(call, offer)).private
    offer_id, nationality = str(priced["offer"]), str(priced["nationality"])
    body = {"offerId": offer_id, "usePaymentSdk": False}
    response = await call.http.read(api.request(call, "POST", "/rates/prebook", body))
    if api.has_nothing(response):
        raise Refusal(Failure.EXPIRED, "it has sold out of that room")
    prebook = api.data(response, schemas.Prebook)
    asked = (hotel.id, call.values[CHECK_IN].day, call.values[CHECK_OUT].day)
    if (prebook.hotel_id, prebook.checkin, prebook.checkout) != asked:
        raise Refusal(Failure.EXPIRED, "it quoted for another hotel or other dates")
    rooms = [room for listed in prebook.room_types for room in listed.rates]
    if not offers.is_prepaid(rooms):
        raise Refusal(Failure.EXPIRED, "that rate can no longer be paid in advance")
    rate = offers.as_rate(call, rooms, Money.of(prebook.price, prebook.currency), prebook.terms_and_conditions or "")
    fresh = offers.as_offer(call, hotel, rate, offer_id, nationality)
    # LiteAPI's word that something changed is a term too, in case the change is in nothing that the card shows.
    if prebook.board_changed or prebook.cancellation_changed or _SUBSTITUTE in offer.terms:
        fresh = fresh.but(terms=(_SUBSTITUTE, *fresh.terms))
    return fresh.but(private=fresh.private | {"prebook": prebook.prebook_id})
