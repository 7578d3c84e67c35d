"""Decides when and where the handlers run: in one process on SQLite, and on every worker on PostgreSQL."""

from sayso.service.runner.base import OnFailure, Runner, explain, log_failure
from sayso.service.runner.embedded import Embedded
from sayso.service.settings import Settings
from sayso.service.wiring import App

__all__ = ["Runner", "explain", "log_failure", "runner_for"]


def runner_for(app: App, settings: Settings, on_failure: OnFailure = log_failure) -> Runner:
    if not app.store.blocking.database.is_shared:
        return Embedded(app, settings, on_failure)
    from sayso.service.runner.cluster import Cluster  # it needs the `postgres` extra

    return Cluster(app, settings, on_failure)
