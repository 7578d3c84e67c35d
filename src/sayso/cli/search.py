"""`sayso search`."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import httpx2

from sayso import sandbox
from sayso.cli.environment import events_file, read_settings
from sayso.cli.process import CommandError, warn
from sayso.flights import FileEventStore, SearchFailure, duffel_source, run_availability_search
from sayso.flights.sources import Source
from sayso.service.settings import Settings

_SANDBOX_KEY = "duffel_test_sandbox"
_SANDBOX_NOTICE = "There is no Duffel key, so this searches the sandbox, whose flights are made up."
_OPENINGS = {"validation": "That search is not valid", "infra": "Cannot search", "execution": "The search failed"}


def search(query: Mapping[str, object], events: Path | None, *, as_json: bool) -> None:
    settings = read_settings()
    if events is None:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    store = FileEventStore.open(events or events_file(settings))
    if (source := _own_source(settings)) is None:
        source = _sandbox_source(settings)
        (warn if as_json else print)(_SANDBOX_NOTICE)

    result = asyncio.run(run_availability_search(query, event_store=store, adapter=source))
    if as_json:
        print(result.to_json())
    elif result.output:
        from sayso.cli import flight_tables  # scripts never need Rich

        flight_tables.print_offers(result.output, result.session_id, events)
    if result.failure:
        raise CommandError(_sentence(result.failure))


def passengers(adults: int, child_ages: list[int]) -> list[dict[str, object]]:
    children = [{"type": "CHD", "count": 1, "age": age} for age in child_ages]
    return [{"type": "ADT", "count": adults}, *children] if adults else children


def _own_source(settings: Settings) -> Source | None:
    if settings.duffel_api_key:
        return duffel_source(settings.duffel_api_key)
    if not settings.providers:
        return None
    from sayso.service.plugins import IN_PROCESS_SANDBOX, plug_ins, providers_for, usable  # slow to import

    found = plug_ins()
    accounts = {it.adapter.name: it.account for it in providers_for(settings, usable(found), IN_PROCESS_SANDBOX, found)}
    if "duffel" not in settings.providers:
        return None
    account: Any = accounts["duffel"]
    return duffel_source(account.api_key.get_secret_value(), base_url=account.url)


def _sandbox_source(settings: Settings) -> Source:
    if settings.sandbox_url:
        return duffel_source(_SANDBOX_KEY, base_url=f"{settings.sandbox_url}/duffel")
    in_process = httpx2.ASGITransport(sandbox.create_app())
    return duffel_source(_SANDBOX_KEY, base_url="http://sandbox.invalid/duffel", transport=in_process)


def _sentence(failure: SearchFailure) -> str:
    problems = "; ".join(issue.message.rstrip(".") for issue in failure.issues)
    return f"{_OPENINGS[failure.failure_class]}: {problems}."
