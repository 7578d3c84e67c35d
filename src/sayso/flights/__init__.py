"""Flight search with a durable trace. It takes the chat's own pipeline and adapter, and needs no engine or database."""

from sayso.flights.file_store import EventStoreError, FileEventStore
from sayso.flights.results import RunSearchResult, SearchFailure, SearchIssue, SearchOffer, SearchOutput
from sayso.flights.search import get_run_trace, run_availability_search
from sayso.flights.sources import duffel_source
from sayso.flights.store import InMemoryEventStore
from sayso.reports.events import AdapterHealth, AgentExecuted, Event
from sayso.reports.trace import RunTrace

__all__ = [
    "AdapterHealth",
    "AgentExecuted",
    "Event",
    "EventStoreError",
    "FileEventStore",
    "InMemoryEventStore",
    "RunSearchResult",
    "RunTrace",
    "SearchFailure",
    "SearchIssue",
    "SearchOffer",
    "SearchOutput",
    "duffel_source",
    "get_run_trace",
    "run_availability_search",
]
