"""How much of what people wrote is understood with no language model: python -m bench.understanding [--misses]

Scores the public cases in ../shared, or in $SAYSO_SHARED. Of the requests, even rows are the development half and odd
rows are held out. The reader was written from all of the times. `--misses` lists failures, but none of the held-out.
"""

import asyncio
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # for the helpers in tests

from sayso.agent.basic import embedding
from sayso.agent.reasoner import Reasoner
from sayso.resolve.times import Instant, Period, read_time
from sayso.scaffold.agent_api.snapshot import Snapshot, UserView
from sayso.service.settings.loading import DEFAULT_EMBEDDING_MODEL
from tests.agent.basic.talk import BUILT_IN, going_on, reasoner_for
from tests.resolve.test_times_cases import own_rows, verdict

Row = dict[str, Any]

SHARED = Path(__file__).resolve().parents[2] / "shared"
NOW = datetime(2019, 3, 1, 6, tzinfo=UTC)
DOMAINS = {
    "restaurant": "table",
    "hotel": "stay",
    "salon": "service",
    "dentist": "appointment",
    "doctor": "appointment",
}
# A kind of label, the labels of that kind, and the fields that may hold one.
SLOTS = (
    ("dates", "return_date", "return_on"),
    ("dates", ".*date", "when time depart check_in"),
    ("times", "inbound.*time", "return_on"),
    ("times", ".*time", "when time depart"),
    ("counts", "number_of_rooms", "rooms"),
    ("counts", "number_checked_bags", ""),
    ("counts", "number_of_.*|passengers|party_size", "passengers adults guests party"),
    ("cities", "origin.*", "origin"),
    ("cities", "destination.*|city|location|where_to", "destination near"),
)


def is_the_city(said: str, label: str) -> bool:
    """Labels are canonical, so a short form counts ("SF", "Vegas"), but words that belong to no name do not."""
    name, label = (re.sub(r"[^a-z ]", "", it.partition(",")[0].casefold()) for it in (said, label))
    name = re.sub(r"^the |(city|town) of | (city|area|[a-z]{2})$", "", name)
    is_short_for = name[:1] == label[:1] and re.search(".*".join(name.removesuffix("y")), f"{label} city")
    return bool(name and (name in label or is_short_for))


def holds(kind: str, said: Any, label: str) -> bool:
    if kind == "counts":
        return str(said) == label
    if kind == "cities":
        return is_the_city(said, label)
    options = read_time(said, NOW).options
    if kind == "times":
        return any(isinstance(it, Instant) and f"{it.at:%H:%M}" == label for it in options)
    days = (it.start if isinstance(it, Period) else it.at if isinstance(it, Instant) else NOW for it in options)
    return any(str(day.date()) == label for day in days)


def slots(row: Row, values: Row) -> Iterator[tuple[str, str, bool]]:
    for name, label in row["slots"].items():
        found = next((it for it in SLOTS if re.fullmatch(it[1], name)), None)
        if found and (row["domain"], name) != ("ride", "destination"):  # which is an address or a business
            kind, _, fields = found
            label = label[0] if isinstance(label, list) else label
            yield kind, label, any(holds(kind, values[it], label) for it in fields.split() if it in values)


def share(count: int, total: int) -> str:
    return f"{count}/{total} ({count / max(total, 1):.1%})"


def score_times(title: str, rows: list[Row], show: bool) -> None:
    verdicts = [verdict(row) for row in rows]
    count = Counter(verdicts)
    print(f"times, {title}: right or asked {share(count['right'] + count['asked'], len(rows))}", end=", ")
    print(
        *(f"{it} {share(count[it], len(rows))}" for it in ("silently wrong", "wrong but marked", "not read")), sep=", "
    )
    for row, outcome in zip(rows, verdicts, strict=True):
        if show and outcome not in ("right", "asked"):
            print(f"    {outcome}: {row['text']!r} at {row['now']} is {row['values']}")


async def score_requests(title: str, rows: list[Row], reasoner: Reasoner, show: bool) -> None:
    snapshot = Snapshot(now=NOW, weekday="Friday", zone="UTC", user=UserView())
    routes: Counter[str] = Counter()
    picked: dict[str, list[bool]] = {kind: [] for kind, _, _ in SLOTS}
    for row in rows:
        thought = await going_on(reasoner, row["text"], snapshot)
        made = [call for call in thought.calls if call.name not in ("note", "ask")]
        is_right = [call.name for call in made] == [f"find_{DOMAINS.get(row['domain'], row['domain'])}"]
        routes["right" if is_right else "wrong" if made else "asked"] += 1
        values = made[0].arguments if is_right and isinstance(made[0].arguments, dict) else {}
        found = list(slots(row, values))
        for kind, _, is_held in found:
            picked[kind].append(is_held)
        missed = [label for _, label, is_held in found if not is_held]
        if show and (missed or not is_right):
            print(f"    {row['text']!r} lacks {missed}: {[(it.name, it.arguments) for it in made]}")
    picked["all"] = [it for each in picked.values() for it in each]
    print(f"routing, {title}:", ", ".join(f"{it} {share(routes[it], len(rows))}" for it in ("right", "wrong", "asked")))
    print(f"details, {title}:", ", ".join(f"{kind} {share(sum(it), len(it))}" for kind, it in picked.items()))


async def main(show: bool) -> None:
    cases = Path(os.environ.get("SAYSO_SHARED", SHARED)) / "cases"
    score_times("our own", list(own_rows()), show)
    if not cases.is_dir():
        print(f"The public cases are not in {cases}, so they are skipped.")
        return
    times, requests = (
        [json.loads(line) for line in (cases / name).read_text(encoding="utf-8").splitlines()]
        for name in ("times.jsonl", "requests.jsonl")
    )
    score_times("public", times, show)
    embedding.LONGEST_WAIT_SECONDS = 60
    reasoner = reasoner_for(*BUILT_IN, embedding_model=DEFAULT_EMBEDDING_MODEL)
    for first, title in enumerate(("development",) if show else ("development", "held out")):
        await score_requests(title, requests[first::2], reasoner, show)


if __name__ == "__main__":
    asyncio.run(main("--misses" in sys.argv))
