"""Scores the reader on the public Recognizers-Text cases."""

import json
from collections import Counter
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from sayso.resolve.times import Instant, Now, Period, read_time


def matches(option, value, kind, now):
    if kind == "time":
        return isinstance(option, Instant) and option.at.time() == time.fromisoformat(value)
    if isinstance(option, Now):
        return kind == "datetime" and f"{now:%Y-%m-%dT%H:%M}" == value[:16]
    if kind == "datetime":
        return isinstance(option, Instant) and f"{option.at:%Y-%m-%dT%H:%M}" == value[:16]
    if not isinstance(option, Period):
        return False
    start, end = option.start.date(), option.end.date()
    last = end - timedelta(days=1)
    if kind == "date":
        return str(start) == str(last) == value
    # The source ends a named period after its last day and a stated range on it; ours never start in the past.
    return str(start) == max(value["start"], str(now.date())) and value["end"] in (str(end), str(last))


def verdict(row):
    now = datetime.fromisoformat(row["now"]).replace(tzinfo=UTC)
    readings = read_time(row["text"], now)
    offered = any(matches(option, value, row["type"], now) for option in readings.options for value in row["values"])
    if readings.problem is None and len(readings.options) == 1:
        return "right" if offered else "wrong but marked" if readings.assumed else "silently wrong"
    return "asked" if offered else "not read"


def own_rows():
    """Our own phrases, in the shape of the public cases."""
    for line in Path(__file__).with_name("time_phrases.txt").read_text(encoding="utf-8").splitlines()[1:]:
        text, value = line.split(" | ")
        start, _, end = value.partition(" ")
        kind = "daterange" if end else "datetime" if "T" in value else "time" if ":" in value else "date"
        values = [{"start": start, "end": end} if end else value]
        yield {"text": text, "now": "2026-06-10T09:00", "type": kind, "values": values}


def test_our_own_phrases_are_read_and_none_is_silently_wrong():
    verdicts = Counter(map(verdict, own_rows()))
    assert verdicts["right"] + verdicts["asked"] >= 0.9 * verdicts.total(), verdicts
    assert not verdicts["silently wrong"], verdicts


def test_public_cases_are_read_or_asked_about_and_rarely_wrong(shared):
    rows = [json.loads(line) for line in (shared / "cases" / "times.jsonl").read_text(encoding="utf-8").splitlines()]
    verdicts = Counter(map(verdict, rows))
    assert verdicts["right"] + verdicts["asked"] >= 0.85 * len(rows), verdicts
    assert verdicts["silently wrong"] <= 0.02 * len(rows), verdicts
