from datetime import datetime, timedelta
from itertools import takewhile
from types import SimpleNamespace

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

from sayso.core.standing_requests import recurrence
from sayso.scaffold.render.standing.recurrence import in_words

THURSDAY = datetime(2026, 6, 11, 8, 0)
WORDED = {
    "FREQ=DAILY": "every day at 8:00 am",
    "FREQ=DAILY;INTERVAL=3": "every 3 days at 8:00 am",
    "FREQ=DAILY;BYHOUR=8,17": "every day at 8:00 am and 5:00 pm",
    "FREQ=HOURLY;INTERVAL=4": "every 4 hours",
    "FREQ=WEEKLY": "every Thursday at 8:00 am",
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR": "every weekday at 8:00 am",
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR": "every 2 weeks on Monday and Friday at 8:00 am",
    "FREQ=MONTHLY": "every month on the 11th at 8:00 am",
    "FREQ=MONTHLY;BYDAY=-1FR": "every month on the last Friday at 8:00 am",
    "FREQ=MONTHLY;BYMONTHDAY=1,-1": "every month on the 1st and the last day at 8:00 am",
    "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1": "every month on the 1st weekday at 8:00 am",
    "FREQ=YEARLY": "every year on the 11th in June at 8:00 am",
    "FREQ=YEARLY;BYWEEKNO=30": "by the rule FREQ=YEARLY;BYWEEKNO=30",
}


@pytest.mark.parametrize(("rule", "words"), WORDED.items())
def test_a_rule_is_put_in_words(rule, words):
    assert in_words(SimpleNamespace(rule=rule, start=THURSDAY, span=None, given={})) == words


def test_a_weekly_stretch_of_days_is_not_called_by_its_first():
    repeat = SimpleNamespace(rule="FREQ=WEEKLY", start=datetime(2026, 6, 15), span=timedelta(days=5), given={})
    assert in_words(repeat) == "every week on any day from Monday to Friday"


@given(
    st.sampled_from([it for it in WORDED if "HOURLY" not in it]), st.datetimes(THURSDAY, THURSDAY.replace(year=2110))
)
def test_running_a_rule_in_a_later_year_gives_the_moments_of_its_own(rule, start):
    start = start.replace(microsecond=0)
    direct = takewhile(lambda it: it - start <= recurrence.LONGEST, rrulestr(rule, dtstart=start))
    assert list(recurrence.moments(rule, start)) == list(direct)


def test_a_rule_is_read_in_any_case_and_with_its_property_name():
    assert recurrence.read(" rrule:freq=weekly; byday=mo;count=3; ") == ("FREQ=WEEKLY;BYDAY=MO", None, 3, ())


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=MONTHLY;BYMONTHDAY=99",
        "FREQ=HOURLY;INTERVAL=2;BYHOUR=9",
        "FREQ=DAILY;BYSETPOS=400",
        "FREQ=HOURLY;BYSETPOS=2",
    ],
)
def test_a_rule_whose_parts_rule_each_other_out_has_no_moments(rule):
    assert list(recurrence.moments(recurrence.read(rule).rule, THURSDAY)) == []
