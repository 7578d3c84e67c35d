from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.resolve.times import Instant, Period, find_times, read_time
from tests.properties import examples, pieces

VOCABULARY = (
    "at|on|in|for|by|from|to|until|between|and|of|the|-|/|,|.|next|this|last|after|before|ago|early|end of|half|"
    "quarter to|a|am|pm|noon|midnight|now|today|tomorrow|tonight|yesterday|morning|mornings|night|Friday|sun|week|"
    "weekend|month|days|hours|minutes|starting|within|February|May|0|1|2|7|12|24|31|99|2026|9999|0730|1:30|2:30|"
    "24:00|7.30|1h30|5th|31st|twenty|one|03/04|2026-11-01|2026-03-08T02:30|0001-01-01T00:00Z|9999-12-31T23:59-12:00|"
    "EST|UTC|+|London time|Asia/Tokyo|\N{ARABIC-INDIC DIGIT SEVEN}|\N{SUPERSCRIPT TWO}|\N{TAXI}|\N{DIAERESIS}|\0|\ud800"
)
ZONES = [ZoneInfo(name) for name in ("America/New_York", "Australia/Lord_Howe", "America/Santiago", "Pacific/Apia")]
EVES_OF_CLOCK_CHANGES = [datetime(2026, *day, tzinfo=UTC) for day in ((3, 7), (4, 4), (9, 5), (10, 31))]


def check(phrase, now, zone):
    readings = read_time(phrase, now, zone)
    assert readings.options or readings.problem, phrase
    for option in readings.options:
        if isinstance(option, Instant):
            assert option.at.timestamp() > now.timestamp() - 60, phrase
            assert option.at.astimezone(UTC).astimezone(option.at.tzinfo).time() == option.at.time(), phrase
        elif isinstance(option, Period):
            assert now.timestamp() <= option.start.timestamp() < option.end.timestamp(), phrase
    edges = [0, *(edge for span in find_times(phrase) for edge in span), len(phrase)]
    assert all(a <= b for a, b in pairwise(edges)), phrase


@examples(2000)
@given(
    words=pieces(VOCABULARY.split("|"), at_most=6),
    between=st.sampled_from("   ,"),
    eve=st.sampled_from(EVES_OF_CLOCK_CHANGES),
    seconds=st.integers(0, 48 * 3600 - 1),
    users_zone=st.sampled_from(ZONES),
    zone=st.sampled_from(ZONES),
)
def test_any_jumble_of_words_gives_real_future_times_or_a_problem(words, between, eve, seconds, users_zone, zone):
    now = eve + timedelta(seconds=seconds)
    check(between.join(words), now.astimezone(users_zone), zone)


@pytest.mark.parametrize("unit", ["9", "1 ", "1:", "1-", "at 7 ", "a ", " ", "a day and ", "us/", "\N{TAXI}", "the "])
def test_a_very_long_phrase_is_handled(unit):
    check((unit * 8000)[:8000], EVES_OF_CLOCK_CHANGES[0], None)
