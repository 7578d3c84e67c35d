"""What every event store answers, and the one that keeps its events in memory."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from statistics import fmean, quantiles
from typing import Any

from pydantic.alias_generators import to_camel

from sayso.reports.events import Event

Period = Mapping[str, datetime | str]
"""`from` is inclusive and `to` exclusive. Either may be left out."""


class EventStore(ABC):
    @abstractmethod
    def append(self, *events: Event) -> None:
        """Add those whose ids are new."""

    @abstractmethod
    def _everything(self) -> list[Event]:
        """In the order of appending."""

    def query(
        self,
        *,
        type: str | Collection[str] | None = None,
        session_id: str | None = None,
        agent_id: str | None = None,
        adapter_id: str | None = None,
        window: Period | None = None,
        limit: int = 0,
    ) -> list[Event]:
        """The events that meet every condition, oldest first."""
        found = self._everything()
        if session_id is not None:
            found = [event for event in found if event.session_id == session_id]
        if type is not None:
            found = [event for event in found if event.type in ([type] if isinstance(type, str) else type)]
        if agent_id is not None:
            found = [event for event in found if _field(event, "agentId") == agent_id]
        if adapter_id is not None:
            found = [event for event in found if _field(event, "adapterId") == adapter_id]
        if window:
            start, end = instant(window.get("from", datetime.min)), instant(window.get("to", datetime.max))  # noqa: DTZ901
            found = [event for event in found if start <= event.timestamp < end]
        return sorted(found, key=lambda event: event.timestamp)[: limit if limit > 0 else None]

    def aggregate(self, metric: str, window: Period | None = None, **conditions: Any) -> dict[str, Any]:
        """Statistics of one numeric field, such as "durationMs", over the events that `query` finds."""
        values = (_field(event, to_camel(metric)) for event in self.query(window=window, **conditions))
        numbers = [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]
        return {"metric": metric, "window": window, "count": len(numbers), **(_spread(numbers) if numbers else {})}


class InMemoryEventStore(EventStore):
    def __init__(self) -> None:
        self._events: dict[str, Event] = {}
        self._lock = threading.Lock()

    def append(self, *events: Event) -> None:
        with self._lock:
            for event in events:
                self._events.setdefault(event.event_id, event)

    def _everything(self) -> list[Event]:
        with self._lock:
            return list(self._events.values())


def instant(moment: datetime | str) -> datetime:
    """A time with no offset is taken as UTC."""
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _field(event: Event, json_name: str) -> object:
    return event.model_dump().get(json_name)


def _spread(numbers: list[float]) -> dict[str, float]:
    percentiles = quantiles(numbers, n=100, method="inclusive") if len(numbers) > 1 else numbers * 99
    summary = {"sum": sum(numbers), "avg": fmean(numbers), "min": min(numbers), "max": max(numbers)}
    return summary | {f"p{rank}": percentiles[rank - 1] for rank in (50, 95, 99)}
