"""`sayso trace`."""

from pathlib import Path

from sayso.cli.environment import events_file, read_settings
from sayso.cli.process import DEFAULT_USER, warn
from sayso.core.text import one_line, storable
from sayso.flights import FileEventStore, RunTrace, get_run_trace
from sayso.reports.trace import trace_of_plan

_PLAN_PREFIX = "pl_"


def trace(run_id: str, events: Path | None, user: str | None, *, as_json: bool) -> None:
    run_id = storable(run_id.strip())
    if run_id.startswith(_PLAN_PREFIX):
        found, where = _of_plan(run_id, user), f"the log of the user {user or DEFAULT_USER}"
    else:
        if events and not events.exists():
            warn(f"There is no file {events}.")
        store = FileEventStore.open(events or events_file(read_settings()))
        found, where = get_run_trace(store, run_id), str(store.path)

    if as_json:
        print(found.to_json())
    elif found.outcome == "empty":
        print(one_line(f"The trace is empty: {where} holds no call for {run_id[:40]!r}."))
    else:
        from sayso.cli import flight_tables  # scripts never need Rich

        flight_tables.print_trace(found)


def _of_plan(plan_id: str, named: str | None) -> RunTrace:
    from sayso.cli.records import records_of  # a search's trace needs no database

    with records_of(named) as (store, user):
        return trace_of_plan(plan_id, store.plan_entries(user, plan_id) if store and plan_id.isprintable() else ())
