"""On PostgreSQL, what a commit asks of the other workers: the jobs that it makes necessary, and a notification.

The inbox, the outbox and the due checks are the truth, and a job only says where to look. So one that is lost is
deferred again by the runner, and one that runs twice finds nothing to do. Arguments are stored in clear, and hold only
ids and times.
"""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import text

from sayso.core import entries as facts
from sayso.store.database import Database, Session
from sayso.store.transaction import Transaction

if TYPE_CHECKING:
    import procrastinate

TURNS = "turns"
CHECKS = "checks"
DELIVER = "deliver"
ROLE = "role"
CHANGES = "sayso_changes"
"""The channel on which a user's name is announced, when there is something new for them to see."""
SILENT_WORKER_SECONDS = 8
"""A worker that has had no heartbeat for this long is taken for dead."""

_ARRIVALS = (facts.Received, facts.HostCalled)
_VISIBLE = (*_ARRIVALS, facts.Sent, facts.HostAnswered, facts.TurnEnded, facts.Attached, facts.Admitted)
_NOTIFY = f"SELECT pg_notify('{CHANGES}', %(change)s)"
_DEFER = (
    "SELECT procrastinate_defer_jobs_v1("
    "ARRAY[(%(queue)s, %(task)s, 0, %(lock)s, NULL, %(arguments)s, NULL)::procrastinate_job_to_defer_v1])"
)
"""The function that Procrastinate's own `defer` calls. Called so, it shares the commit's round trip."""
_LIVE_WORKERS = text(
    f"SELECT id FROM procrastinate_workers WHERE last_heartbeat > now() - interval '{SILENT_WORKER_SECONDS} seconds'"
)


class Job(NamedTuple):
    task: str
    queue: str
    lock: str | None
    arguments: dict[str, Any]

    def deferrer(self, app: "procrastinate.App", **options: Any) -> "procrastinate.jobs.JobDeferrer":
        return app.configure_task(self.task, queue=self.queue, lock=self.lock, task_kwargs=self.arguments, **options)


def turns_of(user: str) -> Job:
    return Job(TURNS, TURNS, f"turns of {user}", {"user": user})


def delivery_to(user: str, channel: str) -> Job:
    return Job(DELIVER, channel, f"outbox of {user} on {channel}", {"user": user})


def role_in(queue: str) -> Job:
    return Job(ROLE, queue, f"role in {queue}", {})


def follow_from(session: Session, tx: Transaction) -> None:
    """Defer and announce what a transaction's entries call for, so that all of it commits or none does."""
    kinds, chat = {type(entry.fact) for entry in tx.entries}, tx.state.chat
    due = [turns_of(tx.user)] if has_an_arrival(tx.entries) else []
    if chat.channel and chat.address and not kinds.isdisjoint((facts.Sent, facts.Attached)):  # only platforms have one
        due.append(delivery_to(tx.user, chat.channel))
    for job in due:
        session.sender.execute(_DEFER, job._asdict() | {"arguments": json.dumps(job.arguments)})
    if is_news(tx.entries):
        announce(session, tx.user, tx.state.seq)


def has_an_arrival(entries: Iterable[facts.Entry]) -> bool:
    """Say whether anything has joined the inbox, and so calls for a turn."""
    return any(isinstance(entry.fact, _ARRIVALS) for entry in entries)


def is_news(entries: Iterable[facts.Entry]) -> bool:
    """Say whether whoever is watching the user has anything to look at."""
    return any(isinstance(entry.fact, _VISIBLE) for entry in entries)


def announce(session: Session, user: str, seq: int = 0) -> None:
    """Wake whoever watches this user, once the transaction commits. With no `seq`, it is not their log that changed."""
    if session.database.is_shared:
        session.sender.execute(_NOTIFY, {"change": f"{seq} {user}"})


def has_workers(database: Database) -> bool:
    return bool(database.read(_LIVE_WORKERS))
