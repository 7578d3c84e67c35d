"""Prometheus metrics. Counts are of this process, and gauges are from the database. None names a user."""

from collections.abc import Iterator
from datetime import datetime

from prometheus_client import Counter, Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.scaffold.deps import Deps
from sayso.service.runner import Runner
from sayso.store import Store

_BUCKETS = (0.025, 0.1, 0.25, 1, 2.5, 5, 10, 30, 120)


class Metrics(Collector):
    """Counts what this process commits, and reads the rest when it is scraped. Both run off the event loop."""

    def __init__(self, deps: Deps, store: Store, runner: Runner) -> None:
        self._deps = deps
        self._store = store
        self._runner = runner
        self._turns = Histogram(
            "sayso_turn_seconds", "From a turn's start to its end.", registry=None, buckets=_BUCKETS
        )
        self._tokens = Counter("sayso_model_tokens", "Tokens used.", ["direction"], registry=None)
        self._refusals = Counter("sayso_gate_refusals", "Confirmations that did not count.", ["reason"], registry=None)
        self._untold = Counter("sayso_undelivered_messages", "Messages that were given up on.", registry=None)
        self._began: dict[str, datetime] = {}

    def observe(self, user: str, entries: list[Entry]) -> None:
        for entry in entries:
            match fact := entry.fact:
                case facts.TurnBegan():
                    self._began[user] = entry.at
                case facts.TurnEnded() if began := self._began.pop(user, None):
                    self._turns.observe((entry.at - began).total_seconds())
                case facts.ModelAnswered():
                    self._tokens.labels("input").inc(max(fact.input_tokens, 0))
                    self._tokens.labels("output").inc(max(fact.output_tokens, 0))
                case facts.Rejected():
                    self._refusals.labels(fact.reason).inc()
                case facts.NotTold():
                    self._untold.inc()

    def collect(self) -> Iterator[Metric]:
        for counted in (self._turns, self._tokens, self._refusals, self._untold):
            yield from counted.collect()
        age = GaugeMetricFamily(
            "sayso_outbox_age_seconds", "Of the oldest message not yet delivered.", labels=["channel"]
        )
        for channel, since in self._store.oldest_undelivered().items():
            age.add_metric([channel or "none"], (self._deps.clock() - since).total_seconds())
        yield age
        yield from self._of_the_monitor()

    def _of_the_monitor(self) -> Iterator[Metric]:
        now, tallies = self._deps.clock(), self._store.due_checks.tallies()
        by_provider = {tally.provider: tally for tally in tallies}
        watched = _gauge("watched_bookings", "Bookings being followed.")
        stale = _gauge("stale_bookings", "Those last read longer ago than their phase allows.")
        overdue = _gauge("staleness_overrun_seconds", "How far past its bound the stalest is.")
        for name in dict.fromkeys(provider.adapter.name for provider in self._deps.providers):
            tally = by_provider.get(name)
            watched.add_metric([name], tally.watched if tally else 0)
            stale.add_metric([name], tally.stale if tally else 0)
            since = tally.stalest_since if tally else None
            overdue.add_metric([name], max((now - (since or now)).total_seconds(), 0))
        yield from (watched, stale, overdue)
        unresolved = sum(tally.unresolved for tally in tallies)
        yield GaugeMetricFamily("sayso_unresolved_steps", "Steps in recovery.", unresolved)

        scheduler = self._runner.scheduler
        reads = CounterMetricFamily(
            "sayso_reads", "The monitor's reads, by how they went.", labels=["provider", "result"]
        )
        for labels, count in list(scheduler.reads.items()):
            reads.add_metric(labels, count)
        held = _gauge("rate_limited_checks", "Checks that are due, and are waiting for the provider's rate limit.")
        for name, count in list(scheduler.held_up.items()):
            held.add_metric([name], count)
        yield from (reads, held)


def _gauge(name: str, meaning: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"sayso_{name}", meaning, labels=["provider"])
