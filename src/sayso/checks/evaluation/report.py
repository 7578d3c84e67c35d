"""Adds the runs up, for a person or a program."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sayso.core.text import one_line

_SUMMED = ("wrong_bookings", "unconfirmed_bookings", "turns", "model_calls", "input_tokens", "output_tokens")


@dataclass(frozen=True)
class Run:
    """One case, played once."""

    case: str
    differences: tuple[str, ...]
    wrong_bookings: int
    unconfirmed_bookings: int
    model_failed: bool
    turns: int
    model_calls: int
    input_tokens: int
    output_tokens: int

    @property
    def passed(self) -> bool:
        return not self.differences


def failure_line(repeats: Sequence[Run]) -> str:
    """For one case's runs. Empty if all passed."""
    ways = Counter(", ".join(run.differences) for run in repeats if not run.passed)
    told = (f"[{times} of {len(repeats)}] " * (len(repeats) > 1) + way for way, times in ways.items())
    return "FAIL  " + one_line(f"{repeats[0].case}: {' '.join(told)}") if ways else ""


def figures(model: str | None, repeats: int, runs: Sequence[Run]) -> dict[str, Any]:
    cases = {run.case for run in runs}
    return {
        "model": model,
        "cases": len(cases),
        "repeats": repeats,
        "runs": len(runs),
        "passed": sum(run.passed for run in runs),
        "passed_every_repeat": len(cases - {run.case for run in runs if not run.passed}),
        "model_failures": sum(run.model_failed for run in runs),
        **{name: sum(getattr(run, name) for run in runs) for name in _SUMMED},
        "results": [{"passed": run.passed, **asdict(run)} for run in runs],
    }


def summary(total: dict[str, Any]) -> Iterator[str]:
    def share(part: int, whole: int, unit: str) -> str:
        return f"{part} of {whole} {unit} ({part / whole:.0%})"

    def each(name: str) -> str:
        return f"{total[name]:,} ({total[name] / total['runs']:,.1f} a run)"

    rows = {"Model": total["model"] or "none (basic mode)", "Success": share(total["passed"], total["runs"], "runs")}
    if total["repeats"] > 1:
        rows[f"In all {total['repeats']} repeats"] = share(total["passed_every_repeat"], total["cases"], "cases")
    rows |= {
        "Wrong bookings": total["wrong_bookings"],
        "Unconfirmed bookings": total["unconfirmed_bookings"],
        "Model failures": total["model_failures"],
        "Turns": each("turns"),
        "Model calls": each("model_calls"),
        "Tokens": f"{total['input_tokens']:,} in, {total['output_tokens']:,} out",
    }
    return (f"{label:22}{value}" for label, value in rows.items())
