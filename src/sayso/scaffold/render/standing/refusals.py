"""Why a standing request cannot be made or changed as asked."""

from datetime import date, datetime, timedelta

from sayso.core import itinerary
from sayso.core.plans import Step
from sayso.core.standing_requests import occurrences
from sayso.core.standing_requests.kinds import MOST_STANDING_REQUESTS, Repeat, Watch
from sayso.kit import describe_day
from sayso.scaffold.render.standing import words
from sayso.scaffold.render.text import with_year

TOO_MANY = (
    f"You have {MOST_STANDING_REQUESTS} watches, repeats and reminders, which is the limit. Remove one with /standing."
)
UNKNOWN = "That watch or repeat has ended, or was never saved. /standing lists those that you have."
A_WATCH_CANNOT_REPEAT = "That is a watch, which is for one booking, so it can't repeat. Ask for a repeat of its own."
A_WATCH_CANNOT_PAUSE = "Only a repeat can skip or pause. A watch can be given another end, or be removed."
NEVER_FIRES = "That rule never fires: no day in the next two years fits it."
TOO_LONG = "A standing request can run for two years at most. Give it an earlier end."
NO_TIME_TO_REPEAT = "That is not booked for a time, so it can't repeat."
BOOKING_HAS_BEGUN = "That booking has begun or ended, so there is nothing to watch for."
NOTHING_TO_WATCH_FOR = "That is booked already. Tell me the time or the price that you would rather have."
NOTHING_TO_REMIND_OF = "I can remind you only of something that is booked, and still to come."


def nothing_to_better(step: Step) -> str:
    return f"Your {step.label} has ended, so there is nothing to watch for."


def cannot_be_watched(domain: str) -> str:
    return f"No {domain.replace('_', ' ')} provider here can tell me what it has, so I can't watch for that."


def ended_already(until: datetime, zone: str) -> str:
    day = occurrences.on_the_clock(until, zone)
    return f"That would end on {with_year(day)}, which has passed. Give it a later end."


def none_left(repeat: Repeat) -> str:
    end = occurrences.on_its_clock(repeat, repeat.until)
    return f"That would never fire before its end on {with_year(end)}. Give it a later end."


def not_an_occurrence(repeat: Repeat, day: date) -> str:
    return f"There is nothing to skip on {describe_day(day)}: {words.named(repeat)} does not fall on it."


def too_late_to_watch(watch: Watch) -> str:
    return f"It's too late to save {words.named(watch)}: its end has passed."


def too_late_to_remind(step: Step, before: timedelta) -> str:
    if not itinerary.of_step(step):
        return f"Your {step.label} is not booked for a time, so I can't remind you of it."
    return f"It's too late to remind you {words.length(before)} before your {step.label}."
