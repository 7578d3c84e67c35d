"""From a place to a price: search, fetch one hotel's rates, then quote one of them."""

from dataclasses import replace

from starlette.responses import PlainTextResponse, Response

from sayso.sandbox import faults, hotels, quotes
from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import incoming, records, wire
from sayso.sandbox.duffel.errors import not_found, refuse
from sayso.sandbox.duffel.stays import views
from sayso.sandbox.duffel.stays.model import Rate, Result, SoldOut, StayQuote, StaySearch
from sayso.sandbox.duffel.stays.rates import rates_of
from sayso.sandbox.duffel.stays.shapes import NewQuote, NewSearch
from sayso.sandbox.faults import Fault

MAX_DAYS_AHEAD = 330
MAX_NIGHTS = 99


def create(call: Call) -> Response:
    if faults.strike(call, Fault.NO_STAYS):
        return PlainTextResponse("Stays is not enabled for this account. Please contact sales.", 403)
    asked = incoming.body(call, NewSearch)
    _check(asked, call.now)
    search = StaySearch(wire.new_id("sse"), call.now, asked)
    records.add(call, search, expires_at=search.expires_at)
    results = [Result(wire.child_id("srr", search.id, index), search, index) for index in range(len(hotels.DESIGNS))]
    shown = [views.result(result, rates, with_rooms=False) for result in results if (rates := _rates(call, result))]
    return wire.answer({"results": shown, "created_at": wire.instant(call.now)})


def fetch_all_rates(call: Call) -> Response:
    result = _result(call, incoming.path_id(call), expired="result_no_longer_available")
    rates = _rates(call, result)
    if not rates:
        raise not_found()
    return wire.answer(views.result(result, rates, with_rooms=True))


def create_quote(call: Call) -> Response:
    rate_id = incoming.body(call, NewQuote).rate_id
    result = _result(call, wire.parent_of(rate_id, "rat", "srr")[0], expired="rate_unavailable")
    rate = next((rate for rate in _rates(call, result) if rate.id == rate_id), None)
    if rate is None:
        raise not_found()
    if faults.strike(call, Fault.WORSE_TERMS):
        records.save(call, replace(result.search, worsened=result.search.worsened | {rate.id}))
        rate = _worse(rate)

    quote = StayQuote(wire.new_id("quo"), call.now, result, rate, quotes.surge(call))
    records.add(call, quote, expires_at=result.search.expires_at)
    quotes.note_shown(call, result.search.expires_at - int(call.now))
    return wire.answer(views.quote(quote), 201)


def read_quote(call: Call) -> Response:
    return wire.answer(views.quote(records.get(call, StayQuote, incoming.path_id(call))))


def _check(asked: NewSearch, now: float) -> None:
    today = hotels.near(asked.centre)[0].town.local(now).date()
    if not 0 <= (asked.check_in_date - today).days <= MAX_DAYS_AHEAD:
        raise refuse("validation_format", f"Check-in must be within {MAX_DAYS_AHEAD} days.", "/check_in_date")
    if not 1 <= asked.nights <= MAX_NIGHTS:
        raise refuse("validation_format", f"A stay lasts from 1 to {MAX_NIGHTS} nights.", "/check_out_date")
    if sum(guest.type == "adult" for guest in asked.guests) < asked.rooms:
        raise refuse("validation_format", "Each room needs an adult.", "/guests")


def _result(call: Call, result_id: str, *, expired: str) -> Result:
    search_id, index = wire.parent_of(result_id, "srr", "sse")
    search = records.get(call, StaySearch, search_id)
    if index >= len(hotels.DESIGNS):
        raise not_found()
    if call.now >= search.expires_at:
        raise refuse(expired, "The search has expired. Search again.")
    return Result(result_id, search, index)


def _rates(call: Call, result: Result) -> list[Rate]:
    if any(it.hotel_id == result.hotel.id for it in records.newest_in_scope(call, SoldOut, call.scope)):
        return []
    return [_worse(it) if it.id in result.search.worsened else it for it in rates_of(result, quotes.surge(call))]


def _worse(rate: Rate) -> Rate:
    return replace(rate, refunds=())
