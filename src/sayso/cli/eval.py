"""`sayso eval`: how well the configured model books what is asked for."""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path

from sayso.checks.evaluation import report
from sayso.checks.evaluation.cases import Case, CasesError, load_cases
from sayso.checks.evaluation.playing import open_stage
from sayso.cli.environment import read_settings
from sayso.cli.process import CommandError
from sayso.service.settings import Settings


def evaluate(file: Path | None, names: Sequence[str], repeats: int, *, as_json: bool) -> None:
    """A failed case is a finding, and not an error. A write with no confirmation is one."""
    try:
        cases = load_cases(file, names)
    except CasesError as error:
        raise CommandError(str(error)) from None
    settings = read_settings()
    runs = asyncio.run(_play(settings, cases, repeats, quietly=as_json))
    figures = report.figures(settings.model, repeats, runs)
    print(json.dumps(figures) if as_json else "\n".join(report.summary(figures)))
    if figures["unconfirmed_bookings"]:
        raise CommandError("A provider took a write with no confirmation behind it, which is a bug in Sayso.")
    if figures["model_failures"] == len(runs):
        raise CommandError("The model failed in every run, so these figures say nothing of it. Try: sayso doctor")


async def _play(settings: Settings, cases: Sequence[Case], repeats: int, *, quietly: bool) -> list[report.Run]:
    runs: list[report.Run] = []
    async with open_stage(settings) as stage:
        for case in cases:
            runs += [await stage.play(case) for _ in range(repeats)]
            if not quietly:  # as it goes, since a hosted model takes minutes
                print(report.failure_line(runs[-repeats:]) or f"ok    {case.name}", flush=True)
    return runs
