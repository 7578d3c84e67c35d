"""One search from end to end: check the input, ask every source at once, rank what they offer, and record the run."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sayso.flights import ids
from sayso.flights.query import read_query
from sayso.flights.ranking import output_of
from sayso.flights.refusals import REASONS, RefusedError
from sayso.flights.resolving import Reference, resolve
from sayso.flights.results import RunSearchResult, SearchFailure, SearchIssue, SearchOutput
from sayso.flights.sources import Answer, Source, ask, duffel_source
from sayso.flights.store import EventStore, InMemoryEventStore, instant
from sayso.reports.events import AdapterHealth, AgentExecuted, Event, gate_results, input_hash
from sayso.reports.trace import RunTrace, trace_of

_AGENT_ID = "1.1"


@dataclass(frozen=True)
class _Run:
    gates: Mapping[str, bool]
    answers: Sequence[Answer] = ()
    output: SearchOutput | None = None
    failure: SearchFailure | None = None


async def run_availability_search(
    input: Mapping[str, object],
    *,
    duffel_api_key: str | None = None,
    event_store: EventStore | None = None,
    reference: Reference | None = None,
    adapter: Source | Sequence[Source] | None = None,
    now: datetime | Callable[[], datetime] | None = None,
) -> RunSearchResult:
    """Search for flights. Every failure is in the result, but for `EventStoreError` if the trace cannot be saved."""
    started, hashed = time.monotonic(), input_hash(input)
    store = InMemoryEventStore() if event_store is None else event_store
    if adapter is None:
        adapter = duffel_source(duffel_api_key or os.environ.get("DUFFEL_API_KEY", ""))
    try:
        run = await _run(input, [adapter] if isinstance(adapter, Source) else adapter, reference, _time(now))
    except RefusedError as refused:
        run = _Run(refused.gates, failure=refused.failure)

    session_id, took_ms = ids.session_id(), round((time.monotonic() - started) * 1000)
    events = tuple(_events(run, session_id, hashed, took_ms, _time(now)))
    await asyncio.to_thread(store.append, *events)
    return RunSearchResult(
        session_id=session_id,
        ok=run.failure is None,
        output=run.output,
        failure=run.failure,
        trace=trace_of(session_id, events),
        event_store=store,
    )


def get_run_trace(event_store: EventStore, session_id: str) -> RunTrace:
    """What the store holds of one search. Nothing runs again, and an unknown id has the outcome `empty`."""
    return trace_of(session_id, event_store.query(session_id=session_id))


async def _run(given: object, sources: Sequence[Source], reference: Reference | None, now: datetime) -> _Run:
    if all(isinstance(source.account, str) for source in sources):
        raise _not_set_up([f"{source.name}: {source.account}" for source in sources] or ["adapter holds no source"])
    query = read_query(given)
    values = resolve(query, reference, [source.name for source in sources], now)
    chosen = [source for source in sources if source.name in query.sources or not query.sources]
    answers = await asyncio.gather(*(ask(source, values, now) for source in chosen))
    # A run gets as far as its best source does.
    gates = max((answer.gates for answer in answers), key=lambda gates: sum(gates.values()))
    if any(answer.error is None for answer in answers):
        return _Run(gates, answers, output=output_of(answers, query))
    complaints = [f"{answer.source}: {answer.error}" for answer in answers]
    if not gates:
        raise _not_set_up(complaints)
    return _Run(gates, answers, failure=_failure(gates, complaints))


def _not_set_up(complaints: list[str]) -> RefusedError:
    return RefusedError(None, "infra", (SearchIssue(code="SOURCE_NOT_SET_UP", message=words) for words in complaints))


def _failure(gates: Mapping[str, bool], complaints: list[str]) -> SearchFailure:
    reason, sent = REASONS[list(gates)[-1]], "execute" in gates
    issues = (SearchIssue(code="AGENT_EXECUTION_ERROR" if sent else reason.upper(), message=it) for it in complaints)
    return SearchFailure(reason=reason, failure_class="execution" if sent else "validation", issues=tuple(issues))


def _events(run: _Run, session_id: str, hashed: str, took_ms: int, at: datetime) -> Iterator[Event]:
    yield AgentExecuted(
        event_id=ids.event_id(),
        timestamp=at,
        session_id=session_id,
        agent_id=_AGENT_ID,
        input_hash=hashed,
        confidence=min((answer.confidence for answer in run.answers if answer.error is None), default=0),
        duration_ms=took_ms,
        success=run.failure is None,
        gate_results=gate_results(run.gates),
    )
    for answer in run.answers:
        yield AdapterHealth(
            event_id=ids.event_id(),
            timestamp=at,
            session_id=session_id,
            adapter_id=answer.source,
            status="healthy" if answer.error is None else "unhealthy",
            latency_ms=answer.took_ms,
        )


def _time(now: datetime | Callable[[], datetime] | None) -> datetime:
    """To the millisecond, as it is stored."""
    moment = instant(now() if callable(now) else now or datetime.now(UTC))
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)
