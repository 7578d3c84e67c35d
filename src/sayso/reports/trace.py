"""A run's trace: a pure projection of a search's events, or of a plan's adapter calls."""

from collections.abc import Iterable, Iterator
from typing import Literal

from pydantic import SerializeAsAny

from sayso.core.entries import Called, Entry
from sayso.reports.events import (
    AdapterHealth,
    AgentExecuted,
    Event,
    GateResult,
    Record,
    Status,
    Timestamp,
    gate_results,
    input_hash,
)


class Execution(Record):
    agent_id: str
    success: bool
    confidence: int | float
    duration_ms: int | float
    timestamp: Timestamp
    gate_results: tuple[GateResult, ...]


class Health(Record):
    adapter_id: str
    status: Status
    latency_ms: int | float | None = None
    timestamp: Timestamp


class RunTrace(Record):
    session_id: str
    outcome: Literal["ok", "rejected", "empty"]
    agent_executions: tuple[Execution, ...]
    adapter_health: tuple[Health, ...]
    events: tuple[SerializeAsAny[Event], ...]


def trace_of(session_id: str, in_order: Iterable[Event]) -> RunTrace:
    events = tuple(in_order)
    runs = tuple(Execution.model_validate(it, from_attributes=True) for it in events if isinstance(it, AgentExecuted))
    health = tuple(Health.model_validate(it, from_attributes=True) for it in events if isinstance(it, AdapterHealth))
    return RunTrace(
        session_id=session_id,
        outcome="empty" if not runs else "ok" if all(run.success for run in runs) else "rejected",
        agent_executions=runs,
        adapter_health=health,
        events=events,
    )


def trace_of_plan(plan_id: str, entries: Iterable[Entry]) -> RunTrace:
    return trace_of(plan_id, (event for entry in entries for event in _events_in(entry, plan_id)))


def _events_in(entry: Entry, plan_id: str) -> Iterator[Event]:
    called = entry.fact
    if not isinstance(called, Called) or called.about() != plan_id or not called.gates:
        return
    success = called.error is None and all(called.gates.values())
    took_ms = sum(exchange.milliseconds for exchange in called.exchanges)
    yield AgentExecuted(
        event_id=f"evt_{plan_id}_{entry.seq}",
        timestamp=entry.at,
        session_id=plan_id,
        agent_id=f"{called.provider}.{called.function}",
        input_hash=input_hash([exchange.request for exchange in called.exchanges]),
        confidence=called.confidence if success else 0,
        duration_ms=took_ms,
        success=success,
        gate_results=gate_results(called.gates),
    )
    if called.exchanges:
        yield AdapterHealth(
            event_id=f"evt_{plan_id}_{entry.seq}_health",
            timestamp=entry.at,
            session_id=plan_id,
            adapter_id=called.provider,
            status="healthy" if success else "unhealthy",
            latency_ms=took_ms,
        )
