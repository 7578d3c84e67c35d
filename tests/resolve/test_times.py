from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest

from sayso.kit import describe_time
from sayso.resolve.times import Instant, Now, Period, Readings, read_time

NEW_YORK = ZoneInfo("America/New_York")
LONDON = ZoneInfo("Europe/London")
WEDNESDAY = datetime(2026, 6, 10, 15, tzinfo=NEW_YORK)
BEFORE_CLOCKS_GO_BACK = datetime(2026, 10, 31, 20, tzinfo=NEW_YORK)
BEFORE_CLOCKS_GO_FORWARD = datetime(2026, 3, 7, 20, tzinfo=NEW_YORK)


def show(option):
    if isinstance(option, Period):
        return f"{option.start:%m-%d %H:%M}..{option.end:%m-%d %H:%M}".replace(" 00:00", "")
    return f"{option.at:%m-%d %H:%M}"


def read(phrase, now=WEDNESDAY, **settings):
    readings = read_time(phrase, now, **settings)
    assert readings.problem is None
    return ", ".join(map(show, readings.options))


def described(phrase, now=WEDNESDAY, zone=None):
    return [describe_time(option.at) for option in read_time(phrase, now, zone).options]


@pytest.mark.parametrize("phrase", ["now", "ASAP", "right away", "right now please", "in 0 minutes"])
def test_now_is_not_pinned_to_a_moment(phrase):
    assert read_time(phrase, WEDNESDAY) == Readings((Now(),))


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("7am", "06-11 07:00"),
        ("19:00", "06-10 19:00"),
        ("07:30", "06-11 07:30"),
        ("0730", "06-11 07:30"),
        ("19h30", "06-10 19:30"),
        ("17.00 hrs", "06-10 17:00"),
        ("around 7.30pm please", "06-10 19:30"),
        ("seven oh five p.m.", "06-10 19:05"),
        ("\N{FULLWIDTH DIGIT SEVEN}pm", "06-10 19:00"),
        ("noon", "06-11 12:00"),
        ("midnight", "06-11 00:00"),
        ("tonight at 8", "06-10 20:00"),
        ("today at 7", "06-10 19:00"),
        ("Friday night at 1", "06-13 01:00"),
        ("quarter to eight tomorrow morning", "06-11 07:45"),
        ("12 June - 7pm", "06-12 19:00"),
        ("in 20 minutes", "06-10 15:20"),
        ("in an hour and a half", "06-10 16:30"),
        ("in 1h30", "06-10 16:30"),
        ("in two and half hours", "06-10 17:30"),
        ("tomorrow evening 6:30-ish", "06-11 18:30"),
        ("23, 6 p m", "06-23 18:00"),
        ("2 hours before 7pm", "06-10 17:00"),
    ],
)
def test_a_clear_time_has_one_reading_and_assumes_nothing(phrase, expected):
    assert read(phrase) == expected
    assert not read_time(phrase, WEDNESDAY).assumed


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("at 7", "06-10 19:00, 06-11 07:00"),
        ("half 7", "06-10 19:30, 06-11 07:30"),
        ("7 o'clock on Friday", "06-12 07:00, 06-12 19:00"),
        ("Friday at midnight", "06-12 00:00, 06-13 00:00"),
        ("Wednesday 6pm", "06-10 18:00, 06-17 18:00"),
        ("5 to 7pm", "06-10 17:00..06-10 19:00, 06-10 18:55"),
        ("07/08", "07-08..07-09, 08-07..08-08"),
        ("18.07", "06-10 18:07, 07-18..07-19"),
        ("w/c 17 June", "06-15..06-22, 06-17..06-24"),
    ],
)
def test_an_ambiguous_time_offers_every_reading_soonest_first(phrase, expected):
    assert read(phrase) == expected


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("today", "06-10 15:00..06-11"),
        ("tomorrow morning", "06-11 06:00..06-11 12:00"),
        ("tomorrow pm", "06-11 12:00..06-12"),
        ("tomorrow between 2 and 4pm", "06-11 14:00..06-11 16:00"),
        ("Friday after 5pm", "06-12 17:00..06-13"),
        ("after midnight", "06-11..06-11 06:00"),
        ("on the 18th", "06-18..06-19"),
        ("Friday 19", "06-19..06-20"),
        ("in three working days", "06-15..06-16"),
        ("a week on Friday", "06-19..06-20"),
        ("the last Monday of July", "07-27..07-28"),
        ("this weekend", "06-13..06-15"),
        ("the week of 7/16", "07-13..07-20"),
        ("the weekend of Christmas", "12-26..12-28"),
        ("Friday the week of July 6", "07-10..07-11"),
        ("Tuesday week", "06-23..06-24"),
        ("a week tomorrow", "06-18..06-19"),
        ("any day next workweek", "06-15..06-20"),
        ("over the weekend", "06-13..06-15"),
        ("lunch on Friday", "06-12 12:00..06-12 14:00"),
        ("tomorrow mid-afternoon", "06-11 14:00..06-11 16:00"),
        ("June 12-14", "06-12..06-15"),
        ("8/14-17", "08-14..08-18"),
        ("14-17/8", "08-14..08-18"),
        ("27.08", "08-27..08-28"),
        ("6/29 to 2nd July", "06-29..07-03"),
        ("18 to 20th", "06-18..06-21"),
        ("the 28th to the 2nd", "06-28..07-03"),
        ("the 5th to the 12th", "07-05..07-13"),
        ("Saturday to Saturday", "06-13..06-21"),
        ("Thursday to Friday next week", "06-18..06-20"),
        ("Friday 5pm to Sunday 3pm", "06-12 17:00..06-14 15:00"),
        ("for 3 days from tomorrow", "06-11..06-14"),
    ],
)
def test_a_period_excludes_its_end_and_never_starts_in_the_past(phrase, expected):
    assert read(phrase) == expected


def test_a_daily_window_narrows_a_longer_period():
    (week,) = read_time("next week, mornings only", WEDNESDAY).options
    assert (show(week), week.hours) == ("06-15..06-22", (time(6), time(12)))


@pytest.mark.parametrize(
    ("phrase", "hours"),
    [
        ("Tuesday to Friday next week, morning", (time(6), time(12))),
        ("Monday to Friday in the afternoon", (time(12), time(17))),
        ("Monday to Friday morning", None),
        ("until Friday in the morning", None),
    ],
)
def test_a_part_of_the_day_that_stands_apart_from_a_range_of_days_holds_for_each(phrase, hours):
    assert [period.hours for period in read_time(phrase, WEDNESDAY).options] == [hours]


def test_a_year_given_once_covers_both_ends_of_a_range():
    (period,) = read_time("Dec 1 to Dec 5 2027", WEDNESDAY).options
    assert period.start.year == period.end.year == 2027


def test_a_weekday_at_odds_with_its_number_also_offers_the_next_month_in_which_they_agree():
    readings = read_time("Friday the 13th", WEDNESDAY)
    assert "is a Saturday" in readings.problem
    assert [f"{day.start:%m-%d}" for day in readings.options] == ["06-12", "06-13", "11-13"]


def test_a_number_after_a_date_is_its_year_when_too_high_to_be_an_hour():
    assert read_time("3 August 27", WEDNESDAY).options[0].start.year == 2027


def test_the_current_minute_has_not_passed():
    assert read("3pm", WEDNESDAY.replace(second=40)) == "06-10 15:00"


def test_tomorrow_said_in_the_small_hours_could_be_this_morning():
    assert read("tomorrow at 7am", WEDNESDAY.replace(hour=0, minute=30)) == "06-10 07:00, 06-11 07:00"


def test_next_friday_is_marked_assumed_only_where_usage_is_split():
    assert (read("next Friday"), read_time("next Friday", WEDNESDAY).assumed) == ("06-19..06-20", True)
    assert (read("next Monday"), read_time("next Monday", WEDNESDAY).assumed) == ("06-15..06-16", False)


@pytest.mark.parametrize(
    "phrase", ["the week starting June 16", "the next 3 days", "mid-July", "next weekend", "June 9"]
)
def test_a_reading_that_rests_on_a_convention_is_marked_assumed(phrase):
    assert read_time(phrase, WEDNESDAY).assumed


def test_a_date_in_figures_is_settled_by_convention_or_by_being_the_only_valid_one():
    assert read("07/08", day_first=True) == "08-07..08-08"
    assert read("07/08", day_first=False) == "07-08..07-09"
    assert read("25/12") == read("12/25") == "12-25..12-26"


def test_the_day_is_the_users_and_the_hour_is_the_places():
    already_thursday_in_london = WEDNESDAY.replace(hour=23)
    assert described("tomorrow at 8pm", already_thursday_in_london, LONDON) == ["Thu 11 Jun, 8:00 pm BST"]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("7am London time", "Thu 11 Jun, 7:00 am BST"),
        ("3pm PST", "Wed 10 Jun, 3:00 pm PDT"),
        ("15:00 UTC", "Thu 11 Jun, 3:00 pm UTC"),
        ("9am Asia/Dubai", "Thu 11 Jun, 9:00 am UTC+04:00"),
        ("9am GMT+5:30", "Thu 11 Jun, 9:00 am UTC+05:30"),
        ("6pm my time", "Wed 10 Jun, 6:00 pm EDT"),
    ],
)
def test_a_zone_named_in_the_phrase_wins(phrase, expected):
    assert described(phrase, zone=ZoneInfo("Europe/Paris")) == [expected]


@pytest.mark.parametrize("phrase", ["2026-06-12T10:00", "2026-06-12 10:00", "2026-06-12T14:00:00Z", "20260612T1500+01"])
def test_iso_8601_is_read_exactly(phrase):
    assert described(phrase) == ["Fri 12 Jun, 10:00 am EDT"]


def test_a_time_the_clocks_repeat_has_two_readings_that_each_read_back_as_themselves():
    first, second = read_time("1:30 tonight", BEFORE_CLOCKS_GO_BACK).options
    assert [describe_time(first.at), describe_time(second.at)] == ["Sun 1 Nov, 1:30 am EDT", "Sun 1 Nov, 1:30 am EST"]
    assert first != second
    for option in (first, second):
        for phrase in (option.at.isoformat(), describe_time(option.at)):
            assert read_time(phrase, BEFORE_CLOCKS_GO_BACK) == Readings((option,))


def test_a_repeated_time_is_still_ahead_after_its_first_pass():
    assert described("1:30am", datetime(2026, 11, 1, 1, 45, tzinfo=NEW_YORK)) == ["Sun 1 Nov, 1:30 am EST"]


@pytest.mark.parametrize("phrase", ["2:30am tomorrow", "2:30am", "2026-03-08T02:30"])
def test_a_time_the_clocks_skip_is_refused_with_real_times_offered(phrase):
    assert "2:30 am does not exist" in read_time(phrase, BEFORE_CLOCKS_GO_FORWARD).problem
    assert described(phrase, BEFORE_CLOCKS_GO_FORWARD) == ["Sun 8 Mar, 1:30 am EST", "Sun 8 Mar, 3:30 am EDT"]


def test_hours_from_now_are_real_time_across_a_clock_change():
    assert described("in 8 hours", BEFORE_CLOCKS_GO_FORWARD) == ["Sun 8 Mar, 5:00 am EDT"]
    second_pass = datetime(2026, 11, 1, 1, 10, fold=1, tzinfo=NEW_YORK)
    assert read_time("in 20 minutes", second_pass).options == (Instant(datetime(2026, 11, 1, 6, 30, tzinfo=UTC)),)


@pytest.mark.parametrize(
    ("phrase", "cause"),
    [
        ("yesterday at 5", "in the past"),
        ("today at 9am", "in the past"),
        ("2020-01-01T10:00", "in the past"),
        ("an hour ago", "in the past"),
        ("31 February", "at most 29 days"),
        ("25:00", "24 hours"),
        ("7:75", "stop at 59"),
        ("Monday 12 June", "is a Friday"),
        ("8pm in the morning", "morning"),
        ("7pm 8pm", "more than one"),
        ("7pm Narnia time", "narnia"),
        ("at 8 that night", "which day"),
        ("in 9999 years", "too far"),
        ("in -5 minutes", "no start"),
        ("", "couldn't find"),
    ],
)
def test_a_problem_names_its_cause(phrase, cause):
    assert cause in read_time(phrase, WEDNESDAY).problem


@pytest.mark.parametrize(
    ("phrase", "dropped"),
    [
        ("not tomorrow", "not"),
        ("7pm unless it rains", "unless"),
        ("tomorrow for 2", "for 2"),
        ("4 nights from Friday", "4"),
        ("after 7 July", "after"),
    ],
)
def test_words_are_never_silently_dropped(phrase, dropped):
    readings = read_time(phrase, WEDNESDAY)
    assert dropped in readings.problem
    assert not readings.options


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("Friday or Saturday at 7pm", "06-12 19:00, 06-13 19:00"),
        ("tomorrow at 7pm or 8pm", "06-11 19:00, 06-11 20:00"),
        ("Thursday or Friday next week", "06-18..06-19, 06-19..06-20"),
    ],
)
def test_alternatives_share_what_was_said_once_and_are_all_offered(phrase, expected):
    assert read(phrase) == expected


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("first thing tomorrow", "06-11 05:00..06-11 10:00"),
        ("late Friday afternoon", "06-12 14:00..06-12 17:00"),
        ("by Friday", "06-12..06-13"),
        ("this Monday", "06-15..06-16"),
        ("the 9th", "07-09..07-10"),
        ("May", "05-01..06-01"),
        ("17", "06-10 17:00"),
        ("from August", "08-01..09-01"),
        ("any day from Monday", "06-15..06-16"),
        ("this Friday 17 July", "07-17..07-18"),
        ("the next few days", "06-11..06-14"),
        ("the 3 coming weeks", "06-11..07-02"),
        ("in the next 4 days", "06-10 15:00..06-15"),
        ("within 5 days from Monday", "06-15..06-20"),
        ("early August", "08-01..08-16"),
        ("the end of August", "08-21..09-01"),
        ("midweek next week", "06-16..06-19"),
        ("week 30", "07-20..07-27"),
        ("the week before Halloween", "10-19..10-26"),
        ("Father's Day", "06-21..06-22"),
        ("Labor Day weekend", "09-05..09-08"),
        ("Thanksgiving weekend", "11-26..11-30"),
        ("July 30 to the 2nd", "07-30..08-03"),
        ("30th to 2nd August", "07-30..08-03"),
    ],
)
def test_a_guess_is_marked_as_one(phrase, expected):
    assert (read(phrase), read_time(phrase, WEDNESDAY).assumed) == (expected, True)
