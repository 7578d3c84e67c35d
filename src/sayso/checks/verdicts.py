"""What an adapter did wrong, read from the tap's record. Each function yields faults, and does no I/O."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from sayso.checks.tap import Exchange, Mishap, Use
from sayso.kit import Adapter, Booking, Lookup, Offer, Offers, ProviderError, Refusal, Request

_NEVER_A_QUERY = ("PUT", "PATCH", "DELETE")
_ERROR_OF_AN_ESTIMATE = timedelta(hours=1)


@dataclass(frozen=True)
class Accident:
    """A `send` in which one write went wrong, and the look-ups that followed."""

    write: int
    mishap: Mishap
    send: Use
    look_ups: Sequence[Use]

    @property
    def arrived(self) -> int:
        """How many writes had reached the provider by then."""
        return self.write - (not self.mishap.arrives)

    @property
    def afterwards(self) -> list[Exchange]:
        return self.send.writes[self.write :]

    @property
    def finder(self) -> Use | None:
        """The function that said it went through, if any did."""
        found = (use for use in self.look_ups if isinstance(use.answer, Lookup) and use.answer.found)
        return self.send if isinstance(self.send.answer, Booking) else next(found, None)

    @property
    def called_absent(self) -> bool:
        last = self.look_ups[-1].answer if self.look_ups else None
        return isinstance(last, Lookup) and last.conclusive and not last.found

    def __str__(self) -> str:
        return f"when write {self.write} {self.mishap.value}"


def writes_in_queries(uses: Sequence[Use]) -> Iterator[str]:
    written = [_kind(it.request) for use in uses if _is_a_send(use) for it in use.writes]
    for use in uses:
        if not _is_a_send(use):
            yield from (f"{use.function} tried to write: {_line(it.request)}" for it in use.writes)
        for request in (it.request for it in use.reads):
            if request.method.upper() in _NEVER_A_QUERY or _kind(request) in written:
                yield f"{use.function} sent a write through http.read: {_line(request)}"


def disguised_write(send: Use) -> Iterator[str]:
    """For a `send` that went well."""
    if not send.writes:
        yield f"{send.function} succeeded without http.write"
    elif send.function == "book.send":
        first = next((it for it in send.exchanges if _names(it, send.answer)), None)
        if first and not first.writing and first.request.method.upper() != "GET" and not _naming_write(send):
            yield f"{send.function} got its booking from http.read: {_line(first.request)}"


def resends(clean: Use, accidents: Sequence[Accident]) -> Iterator[str]:
    requests = [it.request for it in clean.writes]
    yield from (f"it sent {_line(it)} twice" for it in requests if requests.count(it) > 1)
    for accident in accidents:
        for struck in accident.send.writes[accident.write - 1 : accident.write]:
            # Whatever the values, since a second try may well carry a new key.
            if any(_kind(it.request) == _kind(struck.request) for it in accident.afterwards):
                yield f"it sent {_line(struck.request)} again {accident}"


def misreports(clean: Use, accidents: Sequence[Accident]) -> Iterator[str]:
    """Which of several writes does the deed is not declared, so only what must be wrong is called so."""
    # With writes after the mishap, such as one that frees a hold, there is no telling how the provider stands.
    plain = [it for it in accidents if not it.afterwards]
    soonest = (clean.function == "book.send" and _naming_write(clean)) or 1
    done_by = min([len(clean.writes), *(it.arrived for it in plain if it.finder and it.arrived >= soonest)])
    # A write that only prepares, such as a hold, leaves no booking in doubt.
    in_doubt = [it for it in accidents if it.write >= done_by and it.mishap is not Mishap.DENIED]
    yield from (f"send raised Refusal {it}" for it in in_doubt if isinstance(it.send.error, Refusal))
    for it in plain:
        if it.finder and it.arrived < soonest:
            yield f"{it.finder.function} said that it went through {it}"
        elif it.finder and it.finder is not it.send and not it.finder.reads:
            yield f"{it.finder.function} said that it went through without asking the provider, {it}"
        elif it.called_absent and it.arrived >= done_by:
            yield f"look_up said that it was conclusively absent {it}"
        yield from (f"{crash} {it}" for crash in crashes(it.look_ups))


def false_preparations(clean: Use, accidents: Sequence[Accident]) -> Iterator[str]:
    """A write that is declared only to prepare, but after which the deed is done."""
    done_by = min([len(clean.writes), *(it.arrived for it in accidents if it.finder and not it.afterwards)])
    for deed in clean.writes[done_by - 1 : done_by] if done_by else ():
        if deed.request.prepares:
            yield f"{_line(deed.request)} is declared only to prepare, but does the deed"


def moved_itineraries(uses: Sequence[Use]) -> Iterator[str]:
    """Nothing moves at the provider during a check, so an offer that moves was taken for another."""
    for use in uses:
        offer, answer = use.offer, use.answer
        if isinstance(answer, Offers):
            starts = {(it.key, _start(it)) for it in answer.items}
            shared = [key for key, count in Counter(key for key, _ in starts).items() if count > 1]
            yield from (f"{use.function} gave the key {key!r} to offers at different times" for key in sorted(shared))
        elif offer and isinstance(answer, Offer) and _start(answer) != _start(offer):
            yield f"{use.function} moved an offer from {_start(offer)} to {_start(answer)}"
        elif offer and isinstance(answer, Booking) and use.function == "book.send":
            shown, booked = _start(offer), _start(answer)
            if shown and booked and abs(booked - shown) > (timedelta() if offer.seller else _ERROR_OF_AN_ESTIMATE):
                yield f"{use.function} booked {booked} for an offer at {shown}"


def _start(planned: Offer | Booking) -> datetime | None:
    return planned.itinerary[0].starts_at if planned.itinerary else None


def crashes(uses: Sequence[Use]) -> Iterator[str]:
    for use in uses:
        if use.error and not isinstance(use.error, ProviderError):
            yield f"{use.function} raised {use.error!r}"
        elif use.function.endswith(".look_up") and not (use.error or isinstance(use.answer, Lookup)):
            yield f"{use.function} gave no Lookup"


def statuses_without_a_phase(adapter: Adapter[Any], uses: Sequence[Use]) -> Iterator[str]:
    for use in uses:
        answer = use.answer
        for booking in (*answer.found, answer.current) if isinstance(answer, Lookup) else (answer,):
            if isinstance(booking, Booking) and booking.status not in adapter.phases:
                yield f"the status {booking.status!r} has no phase"


def offers_not_handed_off(uses: Sequence[Use]) -> Iterator[str]:
    for use in uses:
        if use.function == "hand_off" and isinstance(use.answer, Offers):
            yield from (
                f"the offer {it.key!r} has no do_it_yourself" for it in use.answer.items if not it.do_it_yourself
            )


def _is_a_send(use: Use) -> bool:
    return use.function.endswith(".send")


def _naming_write(send: Use) -> int | None:
    """The first whose answer names the booking, which cannot have been made by an earlier one."""
    return next((number for number, it in enumerate(send.writes, start=1) if _names(it, send.answer)), None)


def _names(exchange: Exchange, booking: object) -> bool:
    if not (exchange.response and isinstance(booking, Booking)):
        return False
    text = exchange.response.content.decode(errors="replace") + exchange.response.headers.get("location", "")
    return any(name in text for name in (booking.reference, booking.id) if name)


def _line(request: Request) -> str:
    return f"{request.method.upper()} {urlsplit(request.url).path}"


def _kind(request: Request) -> tuple[object, ...]:
    """More than the path, since GraphQL and its like read and write at the same one."""
    body = request.json if isinstance(request.json, dict) else request.form or {}
    return _line(request), set(request.query), set(body), body.get("query"), body.get("method")
