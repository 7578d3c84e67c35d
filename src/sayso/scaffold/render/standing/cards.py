"""The card that saves a standing request. The user confirms a schedule, and never a booking."""

from collections.abc import Iterator
from datetime import datetime

from sayso.core import notices
from sayso.core.message_parts import Row, Section
from sayso.core.messages import Message
from sayso.core.profile import Edit
from sayso.core.request import Given, Source
from sayso.core.standing_requests import occurrences, schedule
from sayso.core.standing_requests.kinds import Reminder, Repeat, SavedRequest, StandingRequest, Watch
from sayso.core.standing_requests.progress import asked_through
from sayso.core.state import UserState
from sayso.kit import describe_clock, describe_day, describe_time
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import value_rows
from sayso.scaffold.render.rules import end_of
from sayso.scaffold.render.standing import words
from sayso.scaffold.render.standing.recurrence import in_words, misses_short_months
from sayso.scaffold.render.text import capitalised, lines, listed, with_year

_TIMES_SHOWN = 3
_NEVER_BOOKS = "It never books by itself: each booking will still need your yes, on a card of its own."


def completed(deps: Deps, state: UserState, edit: Edit, card: Message) -> Message:
    """Put a standing request's own terms on the card of the edit that saves it. Warn of what a removal leaves."""
    standing = [it for it in (*edit.add, *edit.remove) if isinstance(it, StandingRequest)]
    card = card.but(warnings=tuple(_still_booked(state, standing)))
    if len(edit.add) != 1 or not isinstance(request := edit.add[0], StandingRequest):
        return card
    old = next((it for it in standing[1:] if it.id == request.id), None)
    if isinstance(request, Reminder):
        rows, promise = [*_of_a_reminder(deps, state, request)], "It follows the booking if that moves."
    else:
        rows = [*(_of_a_watch(state, request) if isinstance(request, Watch) else _of_a_repeat(deps, state, request))]
        rows, promise = [*rows, *_of_the_request(deps, state, request)], _NEVER_BOOKS
    rows += [Row(label="Replaces", text=words.subject_of(old))] if old and old.text != request.text else []
    return card.but(
        rows=tuple(sorted(rows, key=lambda row: list(Section).index(row.section))),
        warnings=(*card.warnings, *filter(None, [deps.limits_on_news.get(state.chat.channel or "")])),
        footer=lines(promise, "Nothing changes until you confirm. Sayso must be running to act on it."),
    )


def _of_a_watch(state: UserState, watch: Watch) -> Iterator[Row]:
    yield Row(
        label="Watch for",
        text=capitalised(f"{'an earlier ' if watch.earlier else ''}{watch.label}"),
        section=Section.LEAD,
    )
    if booked := state.step(watch.booking or ""):
        yield Row(label="In place of", text=f"Your {booked.label}", note="which stands meanwhile", section=Section.LEAD)
    slowest, fastest = (words.length(it).removeprefix("1 ") for it in (watch.pace.slowest, watch.pace.fastest))
    pace = f"Every {slowest}" + ("" if slowest == fastest else f", and up to every {fastest} as the time nears")
    yield Row(label="How often", text=pace, section=Section.LEAD)
    is_proposed = watch.end_is_assumed and watch.until < watch.useful_until
    yield _until(end_of(watch.until, watch.zone), is_assumed=is_proposed)


def _of_a_repeat(deps: Deps, state: UserState, repeat: Repeat) -> Iterator[Row]:
    coming = _coming(deps, state, repeat)
    yield Row(label="Repeat", text=capitalised(repeat.label), section=Section.LEAD)
    note = "but not in a month that has no such day" if misses_short_months(repeat) else ""
    yield Row(label="How often", text=capitalised(in_words(repeat)), note=note, section=Section.LEAD)
    if repeat.like:
        yield Row(label="First choice", text=repeat.like, note="as you booked before")
    if not coming:  # all that are left have been asked about
        return
    times = "; ".join(words.occasion(repeat, it) for it in coming[:_TIMES_SHOWN])
    yield Row(label="Next", text=times, section=Section.LEAD)
    if repeat.skipped:
        yield Row(label="Skips", text=listed([describe_day(day) for day in repeat.skipped]), section=Section.LEAD)
    if repeat.paused_until and repeat.paused_until > occurrences.on_its_clock(repeat, deps.clock()).date():
        yield Row(label="Paused until", text=with_year(repeat.paused_until), section=Section.LEAD)
    last = occurrences.on_its_clock(repeat, coming[-1])
    count = f"{len(coming)} time{'s' if len(coming) > 1 else ''}"
    yield _until(with_year(last), is_assumed=repeat.end_is_assumed).but(note=count)
    text = f"About {words.length(repeat.lead, roughly=True)} ahead, or shortly before if it can't be reserved"
    yield Row(label="I'll ask", text=text)


def _coming(deps: Deps, state: UserState, repeat: Repeat) -> list[datetime]:
    """List the occurrences that the user would be asked about, with any that they have yet to answer."""
    since = deps.clock() - repeat.span
    if progress := state.chat.progress.get(repeat.id):
        since = max(since, asked_through(repeat, progress.but(open={})))
    return list(occurrences.after(repeat, since))


def _of_the_request(deps: Deps, state: UserState, request: SavedRequest) -> Iterator[Row]:
    values = request.values
    if isinstance(request, Repeat) and (coming := _coming(deps, state, request)):
        values = occurrences.values_for(request, coming[0])
    if request.budget:
        yield Row(label="At most", text=str(request.budget), note="all in", section=Section.LEAD)
    for row in value_rows.of_values(deps.fields(request.domain), values, deps.clock()):
        if row.name != "arrive_by":  # the journey is not known yet
            arrives = row.name in request.given and request.given[row.name or ""].means == "arrival"
            row = row.but(label="Arrive by") if arrives else row
            yield row.but(section=Section.SMALL_PRINT) if row.source is Source.DEFAULT else row
    for name, field in deps.fields(request.domain).items():  # a watch resolves only what its search takes
        if name not in values and (given := request.given.get(name)) and (said := _as_given(given)):
            yield Row(label=field.label, text=said, source=given.source, note="for the booking")
    start, end = notices.quiet_hours(state.chat)
    if start != end:
        text = f"{describe_clock(start)} to {describe_clock(end)}, unless it would be too late"
        yield Row(label="Quiet hours", text=text, section=Section.SMALL_PRINT)


def _as_given(given: Given) -> str:
    names = (given.parts.get(part) for part in ("given_name", "family_name"))
    return " ".join(filter(None, names)) or given.nickname or given.words


def _of_a_reminder(deps: Deps, state: UserState, reminder: Reminder) -> Iterator[Row]:
    step, now = state.step(reminder.booking), deps.clock()
    yield Row(label="Of", text=f"Your {step.label if step else 'booking'}", section=Section.LEAD)
    times = (describe_time(at, leg.zone) for at, leg in schedule.reminders_for(step, reminder.before, now))
    yield Row(label="When", text="; ".join(times), section=Section.LEAD)
    how_long = Row(label="How long before", text=words.length(reminder.before), section=Section.LEAD)
    unknowns = "I don't know where you'll be, or the traffic"
    yield how_long.but(source=Source.ASSUMED, note=unknowns) if reminder.is_assumed else how_long


def _until(text: str, *, is_assumed: bool) -> Row:
    return Row(
        label="Until", text=capitalised(text), source=Source.ASSUMED if is_assumed else None, section=Section.LEAD
    )


def _still_booked(state: UserState, requests: list[StandingRequest]) -> Iterator[str]:
    ids = {request.id for request in requests}
    for step in state.open_steps():
        if step.repeat in ids and step.booking:
            yield f"Your {step.label} is booked already, and stands unless you cancel it."
