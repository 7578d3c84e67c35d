"""The one path that every adapter call takes. The first gate to fail ends it, and each result is recorded."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, Generic, TypeVar

from sayso import kit
from sayso.core.entries import Called
from sayso.core.errors import StoreError
from sayso.core.text import cut, storable_data
from sayso.core.tracebacks import without_values
from sayso.kit import ActionClass, Adapter, Call, Failure, Frozen, Offer, Offers, ProviderError, Refusal, Value
from sayso.kit.call import LARGE_BYTES
from sayso.scaffold.adapter_calls import offloading
from sayso.scaffold.adapter_calls.http import RecordingHttp
from sayso.scaffold.adapter_calls.trimming import trimmed

T = TypeVar("T", bound=Frozen)

LEAST_CONFIDENCE = 0.5
READ_TIMEOUT = timedelta(seconds=40)

_LONGEST_ERROR_CHARACTERS = 10_000
_FAILED_A_CHECK = "it was not asked, because the request failed one of my own checks"
_HTTP_STATUS = re.compile(r"\bHTTP \d{3}\b")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Invocation(Generic[T]):
    adapter: Adapter[Any]
    function: str
    call: Call[Any]
    run: Callable[[Call[Any]], Awaitable[T]]
    returns: type[T]
    offer: Offer | None = None
    action_class: ActionClass = ActionClass.QUERY
    claim_key: str | None = None
    timeout: timedelta = READ_TIMEOUT


@dataclass(frozen=True, kw_only=True)
class Established:
    """What the user's log holds, against which a call is checked."""

    intent: Mapping[str, Value]
    offers: tuple[Offer, ...] = ()
    reference: str | None = None
    claim_key: str | None = None
    """The key of a claim that may still be sent."""


async def run(
    invocation: Invocation[T], known: Established, http: RecordingHttp, record: Callable[[Called], None]
) -> T:
    """Return the adapter's answer. Raises `Refusal` if nothing changed at the provider, else `ProviderError`."""
    gates: dict[str, bool] = {}
    confidence, error, failure = 0.0, None, None

    def check(gate: str, objection: str | None) -> None:
        gates[gate] = objection is None
        if objection:
            raise ProviderError(Failure.INVALID, _FAILED_A_CHECK, detail=objection)

    def check_and_tell(gate: str, objection: str | None, failure: Failure) -> None:
        gates[gate] = objection is None
        if objection:
            raise ProviderError(failure, objection)

    def loggable(text: str) -> str:
        return cut(http.scrub(text), _LONGEST_ERROR_CHARACTERS)

    try:
        check("intent_lock", _intent_lock(invocation, known))
        check("schema_in", next(_schema_in(invocation), None))
        check_and_tell("semantic_in", next(_semantic_in(invocation), None), Failure.INVALID)
        check("cross_agent", _cross_agent(invocation, known))
        if invocation.action_class is not ActionClass.QUERY or http.before_write:
            check("action_class", _claimed(invocation, known))
        gates["execute"] = False
        async with http.synced():
            answer, share_read = await _execute(invocation, http)
        gates["execute"] = True
        gates["schema_out"] = False
        validate = partial(_schema_out, invocation, answer)
        answer = validate() if http.received_bytes < LARGE_BYTES else await offloading.in_thread(validate)
        gates["schema_out"] = True
        confidence = share_read
        doubt = "most of its answer could not be read" if confidence < LEAST_CONFIDENCE else None
        check_and_tell("confidence", doubt, Failure.UNREADABLE)
        gates.setdefault("action_class", True)  # a query's HTTP client refuses writes
        return answer
    except ProviderError as failed:
        error, failure = loggable(str(failed)), failed.failure
        certain = not http.writes or (isinstance(failed, Refusal) and http.can_be_refused)
        words, detail = map(loggable, _words_and_detail(failed))
        raise (Refusal if certain else ProviderError)(failure, words, detail=detail) from None
    finally:
        exchanges = tuple(http.exchanges)
        called = Called(provider=invocation.adapter.name, function=invocation.function, exchanges=exchanges)
        record(called.but(gates=gates, confidence=confidence, error=error, failure=failure))


def _words_and_detail(error: ProviderError) -> tuple[str, str]:
    """Part what the user may read from the rest. A plug-in may give no `detail`, and put all of it in its words."""
    is_for_the_operator = error.failure is Failure.SETUP or _HTTP_STATUS.search(error.words)
    return ("", error.words) if is_for_the_operator and not error.detail else (error.words, error.detail)


def _intent_lock(invocation: Invocation[Any], known: Established) -> str | None:
    return None if invocation.call.values.by_name == known.intent else "the call is not what was asked for"


def _schema_in(invocation: Invocation[Any]) -> Iterator[str]:
    for field in invocation.adapter.fields:
        value = invocation.call.values.by_name.get(field.name)
        if value is None and field.required and (field.searched or invocation.claim_key):
            yield f"{field.name} is missing"
        elif value is not None and not isinstance(value, field.holds):
            yield f"{field.name} is not a {field.type}"


def _semantic_in(invocation: Invocation[Any]) -> Iterator[str]:
    call = invocation.call
    for value in call.values.by_name.values():
        if isinstance(value, kit.Place) and value.invented and call.account.mode is not kit.Mode.SANDBOX:
            yield f"{value} is a place that the sandbox made up"
    if call.booking is None:  # what is booked must stay readable, whatever we now think of it
        yield from (issue.message for issue in invocation.adapter.issues(call.values))


def _cross_agent(invocation: Invocation[Any], known: Established) -> str | None:
    if invocation.offer and invocation.offer not in known.offers:
        return "that offer was never made to this user"
    if invocation.call.booking and invocation.call.booking.reference != known.reference:
        return "that booking is not this user's"
    return None


def _claimed(invocation: Invocation[Any], known: Established) -> str | None:
    held = known.claim_key is not None and invocation.claim_key == known.claim_key
    return None if held else "there is no confirmation to spend on it"


async def _execute(invocation: Invocation[T], http: RecordingHttp) -> tuple[T, float]:
    """Return as much of the adapter's answer as is kept, and the share of the whole that it could read."""

    async def run_it() -> tuple[T, float]:
        holder = [await invocation.run(invocation.call)]
        share_read = _confidence(holder[0])
        return holder[0] if http.received_bytes < LARGE_BYTES else trimmed(holder), share_read

    try:
        async with asyncio.timeout(invocation.timeout.total_seconds()):
            return await offloading.run_adapter(run_it)
    except TimeoutError:
        raise ProviderError(Failure.OUTAGE, "it did not answer in time") from None
    except (ProviderError, StoreError):
        raise
    except Exception as error:
        # Only the type: the message may quote the answer, and with it another user's data.
        logger.info("%s.%s raised", invocation.adapter.name, invocation.function, exc_info=without_values(error))
        detail = f"its answer could not be read ({type(error).__name__})"
        raise ProviderError(Failure.UNREADABLE, detail=detail) from error


def _schema_out(invocation: Invocation[T], answer: object) -> T:
    """Return the answer as it can be stored. It is validated afresh, since a copy made with `but` never was."""
    with suppress(ValueError):
        if isinstance(answer, invocation.returns):
            valid = invocation.returns.model_validate(storable_data(answer.model_dump(warnings=False)))
            return valid.but(details=answer.details) if isinstance(answer, Offers) else valid
    raise ProviderError(Failure.UNREADABLE, detail=f"its adapter gave no valid {invocation.returns.__name__}")


def _confidence(answer: object) -> float:
    """Return the share of the answer that the adapter could read."""
    if isinstance(answer, Offers) and answer.unreadable:
        read = len(answer.details or answer.items or answer.misses)
        return read / (read + answer.unreadable)
    return 1
