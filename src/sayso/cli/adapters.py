"""`sayso adapter`: what is installed, and whether it conforms."""

import asyncio

from rich.table import Table
from rich.text import Text

from sayso.checks.suite import Result, run_checks
from sayso.cli.environment import read_settings
from sayso.cli.output import show
from sayso.cli.process import CommandError
from sayso.core.text import one_line
from sayso.service.plugins import IN_PROCESS_SANDBOX, PlugIn, plug_ins, providers_for
from sayso.service.settings.validation import suggestion


def show_installed() -> None:
    found = plug_ins()
    sound = [it.adapter for it in found if it.adapter and not it.faults]
    providers = providers_for(read_settings(), sound, IN_PROCESS_SANDBOX, found)
    modes = {(it.venue.provider, it.venue.domain): it.venue.mode for it in providers}
    table = Table("Adapter", "Domain", "Package", "In use", box=None, pad_edge=False)
    for it in found:
        use = f"broken: {'; '.join(it.faults)}" if it.faults else modes.get((it.name, it.domain), "off")
        table.add_row(*(Text(one_line(cell)) for cell in (it.name, it.domain or "-", it.package, use)))
    show(table)


def check(name: str | None) -> None:
    """It reads no settings, so that none can point it at a real account."""
    found = plug_ins()
    wanted = [it for it in found if name in (None, it.name, it.entry_point)]
    if name is not None and not wanted:
        raise CommandError(f"No adapter called {name!r} is installed.{suggestion(name, (it.name for it in found))}")
    failed = [it for it in wanted if not _passes(it)]
    if failed:
        raise CommandError(f"Not every check passed for: {', '.join(map(_title, failed))}.")
    print("Every check passed.")


def _passes(it: PlugIn) -> bool:
    print(one_line(_title(it)), flush=True)
    sound = None if it.faults else it.adapter
    results = asyncio.run(run_checks(sound)) if sound else [Result("declaration", faults=it.faults)]
    for result in results:
        print(f"  {result}", flush=True)
    return not any(result.faults for result in results)


def _title(it: PlugIn) -> str:
    return f"{it.name} ({it.domain})" if it.domain else it.name
