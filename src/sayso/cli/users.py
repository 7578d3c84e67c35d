"""The operator's commands about users: what they spend, what is held about them, and erasing it."""

import json
import sqlite3
import sys
from datetime import UTC, date, datetime, time
from typing import Any

import typer

from sayso.cli import tables
from sayso.cli.environment import read_settings
from sayso.cli.process import CommandError, warn
from sayso.cli.records import existing_store, store_holding
from sayso.core.entries import LimitSet
from sayso.core.rules import operators_limit
from sayso.core.text import one_line
from sayso.reports import spending
from sayso.reports.export import entry_as_json
from sayso.reports.plans import describe_step
from sayso.resolve.amounts import currency_in
from sayso.sandbox import store as sandbox_store
from sayso.scaffold.adapter_calls.context import SCOPE_HEADER, sandbox_scope
from sayso.scaffold.planning.profile.rules import checked_amount

_EVER = datetime(1970, 1, 1, tzinfo=UTC)
_PERIODS: tuple[Any, ...] = ("booking", "day", "week", "month")


def spend(named: str | None, since: str | None, *, as_csv: bool) -> None:
    try:
        start = datetime.combine(date.fromisoformat(since), time(), UTC) if since else _EVER
    except ValueError:
        raise CommandError(f"--since takes a date like 2027-01-31, and {since!r} is not one.") from None
    with store_holding(named) if named else existing_store() as store:
        users = [named] if named else store.users() if store else []
        rows = [row for user in users if store for row in spending.totals(user, store.charges(user, start))]
    if as_csv:
        spending.write_csv(rows, sys.stdout)
    elif rows:
        tables.print_spending(rows)
    else:
        print("Nothing has been spent.")


def export(user: str) -> None:
    with store_holding(user) as store:
        chat = store.state(user).chat
        held = {"user": user, **chat.model_dump(mode="json", include={"zone", "profile", "session"})}
        held["plans"] = [plan.model_dump(mode="json") for plan in store.plans(user)]
        # The log is written an entry at a time, since it may be far larger than memory.
        print(json.dumps(held).removesuffix("}") + ', "log": [')
        for place, entry in enumerate(store.log(user)):
            print("," if place else "", json.dumps(entry_as_json(user, entry)))
        print("]}")


def erase(user: str, *, confirmed: bool) -> None:
    with store_holding(user) as store:
        for step in store.state(user).open_steps():
            if not step.incidental:
                warn(one_line(f"{step.id} is open, and will be neither watched nor cancelled ({describe_step(step)})."))
        if not confirmed and not (sys.stdin.isatty() and typer.confirm(f"Erase {user} for good?")):
            raise CommandError(f"Nothing was erased. To erase {user} for good, add --yes.")
        store.erase(user)
    _erase_from_the_sandbox(user)
    print(f"Erased {user}. Providers keep their own records, and any backup still holds the key.")


def limit(user: str, words: str, per: str) -> None:
    if per not in _PERIODS:
        raise CommandError(f"--per takes one of: {', '.join(_PERIODS)}.")
    with store_holding(user) as store, store.edit(user) as tx:
        cap = None
        if words.casefold() != "none":
            try:
                amount = checked_amount(words, currency_in(tx.state.chat.local_zone))
            except ValueError as error:
                raise CommandError(str(error)) from None
            cap = operators_limit(amount, _PERIODS[_PERIODS.index(per)], tx.state.chat.zone)
        tx.append(LimitSet(limit=cap))
    print(f"{user}: {cap.text if cap else 'no limit'}.")


def _erase_from_the_sandbox(user: str) -> None:
    """It is a provider like any other, but its file is in our data folder."""
    path = read_settings().home / "sandbox.db"
    try:
        if path.exists():
            sandbox_store.erase(path, sandbox_scope(user)[SCOPE_HEADER])
    except sqlite3.Error as error:
        raise CommandError(f"{user} is erased, but not from {path} ({error}): delete that file.") from None
