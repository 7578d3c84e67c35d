"""Prometheus metrics. Gauges come from the database, so any process gives them. None names a user."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sayso.scaffold.world import World
from sayso.service.runner import Runner


class Metrics(Collector):
    def __init__(self, world: World, runner: Runner) -> None:
        self._world = world
        self._runner = runner

    def collect(self) -> Iterator[Metric]:
        now, tallies = self._world.clock(), self._world.store.agenda.tallies()
        by_provider = {tally.provider: tally for tally in tallies}
        watched = _gauge("watched_bookings", "Bookings being followed.")
        stale = _gauge("stale_bookings", "Those last read longer ago than their phase allows.")
        overdue = _gauge("staleness_overrun_seconds", "How far past its bound the stalest is.")
        for name in dict.fromkeys(provider.adapter.name for provider in self._world.providers):
            tally = by_provider.get(name)
            watched.add_metric([name], tally.watched if tally else 0)
            stale.add_metric([name], tally.stale if tally else 0)
            since = tally.stalest_since if tally else None
            overdue.add_metric([name], max((now - (since or now)).total_seconds(), 0))
        yield from (watched, stale, overdue)
        unresolved = sum(tally.unresolved for tally in tallies)
        yield GaugeMetricFamily("sayso_unresolved_steps", "Steps in recovery.", unresolved)

        sweep = self._runner.sweep
        reads = CounterMetricFamily(
            "sayso_reads", "The monitor's reads, by how they went.", labels=["provider", "result"]
        )
        for labels, count in sweep.reads.items():
            reads.add_metric(labels, count)
        held = _gauge("rate_limited_checks", "Checks that are due, and are waiting for the provider's rate limit.")
        for name, count in sweep.held_up.items():
            held.add_metric([name], count)
        yield from (reads, held)


def _gauge(name: str, meaning: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"sayso_{name}", meaning, labels=["provider"])
