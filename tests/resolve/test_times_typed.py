"""What a model sends: ISO 8601 values, and beside them the user's words in any language."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

import pytest

from sayso.resolve.times import Instant, Period, Readings, read_time

MADRID = ZoneInfo("Europe/Madrid")
NOW = datetime(2026, 6, 10, 15, tzinfo=ZoneInfo("America/New_York"))


def read(value):
    return read_time(value, NOW, MADRID)


def january(day, *clock):
    return datetime(2027, 1, day, *clock, tzinfo=MADRID)


@pytest.mark.parametrize(
    ("value", "at"),
    [
        ("2027-01-15T12:00", january(15, 12)),
        ("2027-01-15T00:00", january(15)),
        ("2027-01-15T24:00", january(16)),
        ("2027-01-15T12:00:30", january(15, 12, 0, 30)),
        ("2027-01-15T12:00Z", january(15, 13)),
        ("2027-01-15T12:00:00.000Z", january(15, 13)),
        ("2027-01-15T12:00+05:30", january(15, 7, 30)),
        ("2027-01-15T12:00:00-08:00", january(15, 21)),
    ],
)
def test_an_iso_time_is_local_to_the_place_unless_it_has_an_offset(value, at):
    assert read(value) == Readings((Instant(at),))


@pytest.mark.parametrize(
    ("value", "start", "end"),
    [
        ("2027-01-15", january(15), january(16)),
        ("2027-01-15/2027-01-15", january(15), january(16)),
        ("2027-01-15/2027-01-19", january(15), january(20)),
        ("2027-01-15T09:00/2027-01-15T12:00", january(15, 9), january(15, 12)),
        ("2027-01-15T09:00Z/2027-01-15T12:00Z", january(15, 10), january(15, 13)),
        ("2027-01-15T18:00/2027-01-15T24:00", january(15, 18), january(16)),
        ("2027-01-15T09:00/12:00", january(15, 9), january(15, 12)),
        ("2027-01-15T14:00-17:00", january(15, 14), january(15, 17)),
        ("2027-01-15 10:00-11:00", january(15, 10), january(15, 11)),
    ],
)
def test_an_iso_interval_includes_its_last_day_and_ends_at_its_last_time(value, start, end):
    assert read(value) == Readings((Period(start, end),))


@pytest.mark.parametrize(("opens", "closes"), [(9, 12), (10, 11), (0, 12), (22, 2)])
def test_hours_after_an_interval_of_days_hold_on_each_by_the_24_hour_clock(opens, closes):
    (period,) = read(f"2027-01-15/2027-01-19 {opens:02}:00-{closes:02}:00").options
    assert period == Period(january(15), january(20), (time(opens), time(closes)))


@pytest.mark.parametrize("shape", ["{0}T02:30", "{0}T02:30/{0}T06:00", "{0}T00:30/{0}T02:30"])
def test_an_iso_time_at_a_clock_change_is_asked_about(shape):
    repeated, skipped = read(shape.format("2026-10-25")), read(shape.format("2027-03-28"))
    assert len(repeated.options) == len(skipped.options) == 2
    assert "does not exist" in skipped.problem


@pytest.mark.parametrize("value", ["2027-02-30", "2027-01-15T24:30", "2027-01-19/2027-01-15", "2027-01-15/19"])
def test_a_faulty_iso_value_is_a_problem(value):
    assert read(value).problem
    assert not read(value).options


@pytest.mark.parametrize("shape", ["Friday {}", "{} Friday", "Friday at {}", "{} on Friday"])
def test_beside_a_weekday_noon_is_certain_and_midnight_is_either_end_of_the_day(shape):
    def hours(word):
        return [f"{option.at:%a %H:%M}" for option in read(shape.format(word)).options]

    assert hours("noon") == hours("midday") == ["Fri 12:00"]
    assert hours("midnight") == ["Fri 00:00", "Sat 00:00"]


@pytest.mark.parametrize(
    "words",
    [
        "el viernes a mediodía",
        "mañana a las 8",
        "martes",
        "a las 3",
        "15 de mayo",
        "demain 8h",
        "20h",
        "am Freitag um 8",
        "am 3. April",
        "in 2 Stunden",
        "明天8点",
    ],
)
def test_another_language_is_never_read_in_part(words):
    assert read(words).problem
    assert not read(words).options
