"""Finds the installed adapters, and gives each its account: a configured one, or the sandbox's."""

import logging
from collections.abc import Iterator, Sequence
from importlib.metadata import entry_points
from typing import Any

from sayso.kit import Adapter
from sayso.scaffold.world import Provider
from sayso.service.settings import Settings, SettingsError, suggestion, validated

logger = logging.getLogger(__name__)


def installed_adapters() -> Iterator[Adapter[Any]]:
    """A broken plug-in is reported and skipped."""
    for entry_point in sorted(entry_points(group="sayso.adapters"), key=lambda point: point.name):
        try:
            adapter = entry_point.load()
        except Exception as error:
            logger.warning("Skipped the adapter %s, which failed to load: %r", entry_point.name, error)
            continue
        if isinstance(adapter, Adapter):
            yield adapter
        else:
            logger.warning("Skipped the adapter %s, which is not a sayso.kit.Adapter.", entry_point.name)


def providers_for(settings: Settings, adapters: Sequence[Adapter[Any]], sandbox_url: str) -> Iterator[Provider]:
    """Configuring any provider turns the sandbox off for the rest, so that play and real bookings do not mix."""
    names = [adapter.name for adapter in adapters]
    for name in (*settings.providers, *settings.keep_sandbox):
        if name not in names:
            raise SettingsError(
                f"sayso.toml names the provider {name!r}, which is not installed.{suggestion(name, names)}"
            )
    for adapter in sorted(adapters, key=lambda adapter: adapter.rank):
        if adapter.name in settings.providers:
            table = settings.providers[adapter.name]
            yield Provider(adapter, validated(adapter.account, table, within=f"providers.{adapter.name}"))
        elif adapter.sandbox and (not settings.providers or adapter.name in settings.keep_sandbox):
            yield Provider(adapter, adapter.sandbox(sandbox_url))
