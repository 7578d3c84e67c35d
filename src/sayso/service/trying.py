"""Tries settings that are not yet saved, by the doctor's own checks.

Each is tried alone and in an empty data folder, so that no other service is called and no stored token answers for it.
"""

import os
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from sayso.channels import telegram
from sayso.service import doctor
from sayso.service.doctor import Finding
from sayso.service.settings import Settings
from sayso.service.settings.validation import validated
from sayso.service.wiring import App, open_app


async def model(values: Mapping[str, Any], variables: Mapping[str, str]) -> list[Finding]:
    with _exported(variables):
        async with _opened(values) as (app, settings):
            return await doctor.examine_model(app, settings)


async def provider(name: str, table: Mapping[str, Any]) -> list[Finding]:
    async with _opened({"providers": {name: table}}) as (app, _):
        return await doctor.examine_provider(app.deps, app.store.blocking, name)


async def geocoder(url: str) -> list[Finding]:
    async with _opened({"geocoder_url": url}) as (app, _):
        return [await doctor.examine_geocoder(app.deps)]


async def bot(settings: telegram.Bot) -> tuple[list[Finding], str | None]:
    """Try a bot's token, and find the name that people reach it by."""
    async with _opened({}) as (app, _):
        finding = await doctor.examine_telegram(app.deps, settings.but(webhook_secret=None))
        return [finding], await telegram.username(app.deps, settings) if finding.verdict == "ok" else None


@asynccontextmanager
async def _opened(values: Mapping[str, Any]) -> AsyncIterator[tuple[App, Settings]]:
    with tempfile.TemporaryDirectory() as folder:
        settings = validated(Settings, {**values, "home": Path(folder), "embedding_model": "off"})
        async with open_app(settings) as app:
            yield app, settings


@contextmanager
def _exported(variables: Mapping[str, str]) -> Iterator[None]:
    """Put variables where a model's client looks for them, for a while."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
