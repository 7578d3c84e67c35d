"""`sayso doctor`."""

import asyncio

from sayso.cli.environment import read_settings
from sayso.cli.process import CommandError
from sayso.core.text import one_line
from sayso.service.doctor import Finding, examine
from sayso.service.settings import SettingsError
from sayso.service.wiring import open_app
from sayso.store import StoreError


def doctor() -> None:
    if failures := sum(finding.verdict == "FAIL" for finding in asyncio.run(_findings())):
        raise CommandError(f"{failures} check{'s' * (failures > 1)} failed.")


async def _findings() -> list[Finding]:
    found = []

    def report(finding: Finding) -> None:
        found.append(finding)
        print(f"{finding.verdict:<5} {finding.subject:<10} {one_line(finding.text)}", flush=True)

    try:
        settings = read_settings()
        async with open_app(settings) as app:
            async for finding in examine(app, settings):
                report(finding)
    except (SettingsError, StoreError) as error:
        report(Finding("FAIL", "database" if isinstance(error, StoreError) else "settings", str(error)))
    return found
