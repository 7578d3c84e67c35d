"""The commands that only read. They start no runner, model or adapter, and create neither a folder nor a user."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

from sayso.cli import tables
from sayso.cli.environment import read_settings
from sayso.cli.process import DEFAULT_USER, CommandError, warn
from sayso.core.entries import UserCreated
from sayso.core.lifecycle import IllegalMoveError
from sayso.core.messages import plan_of
from sayso.core.text import one_line
from sayso.reports.calendar import as_icalendar, calendar_of
from sayso.reports.export import ExportError, entry_as_json, read_export
from sayso.reports.plans import plan_as_json, real_plans
from sayso.reports.threads import entries_around, plan_that_saved
from sayso.reports.why import story_of
from sayso.store import Store


def plans(named: str | None, *, as_json: bool) -> None:
    with records_of(named) as (store, user):
        found = real_plans(store.plans(user) if store else ())
        if as_json:
            print("[", end="")
            for place, plan in enumerate(found):
                print(", " if place else "", json.dumps(plan_as_json(plan)), sep="", end="")
            print("]")
        elif store and (first := next(found, None)):
            tables.print_plans(chain([first], found), store.state(user).chat.local_zone)
        else:
            print("There are no plans yet. Make one with: sayso chat")


def why(plan_id: str, named: str | None) -> None:
    with records_of(named) as (store, user):
        if store and ":" in plan_id:  # a standing request's id, as the agenda gives it
            plan_id = plan_that_saved(plan_id, store.log(user)) or plan_id
        story = story_of(plan_id, entries_around(store, user, plan_id)) if store and plan_id.isprintable() else None
        if store is None or story is None:
            raise CommandError(f"The user {user} has no plan {plan_id[:40]!r}: `sayso plans` lists those there are.")
        tables.print_story(story, store.state(user).chat.local_zone)


def why_from_file(plan_id: str, path: Path) -> None:
    try:
        entries = read_export(path, plan_id)
        story = story_of(plan_id, entries)
    except ExportError as error:
        raise CommandError(f"Cannot read {path}: {error}.") from None
    except IllegalMoveError as error:
        raise CommandError(f"{path} lacks part of that plan's log: {error}.") from None
    if story is None:
        raise CommandError(f"{path} holds no plan {plan_id[:40]!r}.")
    tables.print_story(story, next((it.fact.zone for it in entries if isinstance(it.fact, UserCreated)), "UTC"))


def calendar(plan_id: str | None, named: str | None) -> None:
    with records_of(named) as (store, user):
        steps = list(store.state(user).open_steps()) if store and plan_id is None else []
        if store and plan_id and plan_id.isprintable() and (plan := store.plan(user, plan_id)):
            steps = list(plan.steps.values())
    if not (booked := [it for it in map(calendar_of, steps) if it]):
        which = "" if plan_id is None else f" {plan_id[:40]!r}"
        raise CommandError(f"The user {user} has no plan{which} with anything booked.")
    sys.stdout.buffer.write(as_icalendar(booked).encode())


def unresolved() -> None:
    with existing_store() as store:
        found = [(user, store.state(user).step(step)) for user, step in store.due_checks.unresolved()] if store else []
    for user, step in found:
        if step:
            cause = step.tracking.silence or "The answer to a write is missing."
            print(
                one_line(f"{user} {plan_of(step.id)} since {step.moved_at:%Y-%m-%d %H:%M} UTC: {step.label}. {cause}")
            )
    if not found:
        print("Nothing is unresolved.")


def export(named: str | None) -> None:
    with records_of(named) as (store, user):
        if store is None:
            warn("There is nothing in the log yet.")
            return
        for entry in store.log(user):
            print(json.dumps(entry_as_json(user, entry)))


@contextmanager
def records_of(named: str | None) -> Iterator[tuple[Store | None, str]]:
    """The store is None if the default user has yet to chat. A named user must exist."""
    user = named or DEFAULT_USER
    with existing_store() as store:
        known = store is not None and user in store.users()
        if named and not known:
            raise CommandError(f"There is no user named {named!r}.")
        yield store if known else None, user


@contextmanager
def store_holding(user: str) -> Iterator[Store]:
    with records_of(user) as (store, _):
        if store is None:
            raise CommandError(f"There is no user named {user!r}.")
        yield store


@contextmanager
def existing_store() -> Iterator[Store | None]:
    settings = read_settings()
    if not (settings.database_url or Store.exists(settings.home)):
        yield None
        return
    with closing(settings.open_store()) as store:
        yield store
