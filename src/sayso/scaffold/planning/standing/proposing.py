"""Takes the draft of a watch or a repeat as far as its card, or to a question, or to why it cannot be had."""

from datetime import MAXYEAR, UTC, datetime, timedelta
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from sayso.core import itinerary
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Given, Source, times_in, values_of
from sayso.core.standing_requests import matching, occurrences, recurrence
from sayso.core.standing_requests.kinds import Draft, Repeat, Watch
from sayso.kit import Failure, Field, PersonField, When, Window, WindowField
from sayso.scaffold import fields
from sayso.scaffold.deps import Provider
from sayso.scaffold.planning import search
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.planning.standing.drafts import frozen, under_way
from sayso.scaffold.render.questions import Doubt, ask
from sayso.scaffold.render.standing import refusals, words
from sayso.scaffold.unit_of_work import UnitOfWork, UserError
from sayso.store import Transaction

_USUAL_LENGTH = timedelta(days=91)
_FEWEST_PROPOSED = 6
_WATCHING_FOR_NOW = timedelta(hours=1)
_MOST_OF_A_GAP = 0.75  # so that one occurrence is over before the next is asked about


async def advance(work: UnitOfWork, step: Step, draft: Draft) -> None:
    provider = search.provider_for(work, step)
    if draft.rule is None and provider.adapter.hand_off and (others := _watchable(work, provider)):
        step, provider = step.with_request(provider=others[0].adapter.name), others[0]
    timing = next((it for it in provider.adapter.fields if it.type in ("time", "window")), None)
    if draft.rule and timing:
        step = _with_the_rules_own_hour(work, step, draft.rule, timing)
    # A repeat asks for details once, now. A watch may find nothing, so it leaves them as any search would.
    asks_all = (draft.rule or provider.adapter.domain.propose_best) and not provider.adapter.hand_off
    revised = await search.resolve(work, step, {} if asks_all else None, keep_offers=False)
    if revised.questions:
        return
    step = work.step(step.id)
    if draft.rule and timing and (days := recurrence.without_its_hour(draft.rule)) != draft.rule:
        # The request takes the hour over, or the rule would undo every later change of time.
        step, draft = _at_the_rules_hour(work, step, draft.rule, timing), draft.but(rule=days)
        await advance(work, step.with_request(standing=draft), draft)
    elif draft.rule and timing and (whole := await _with_the_hours_gone_by(work, step, timing)):
        await advance(work, whole, draft)
    else:
        await work.edit_step(_propose, step, draft, provider, timing)


async def _with_the_hours_gone_by(work: UnitOfWork, step: Step, timing: Field[Any]) -> Step | None:
    """Give a stretch that was under way its own start back, or every later day would lose the same hours.

    Its words are read again as if they had been said when that day began. Returns None if that adds nothing.
    """
    given, values = step.request.given.get(timing.name, Given()), step.request.values
    if (asked := under_way(given, values.get(timing.name))) is None:
        return None
    early = given.but(said_at=Window.whole(asked.day, asked.zone).start)
    whole = (await fields.read(timing, early, search.context_of(work, resolved=dict(values)))).value
    if not (isinstance(whole, Window) and whole.start < asked.start and whole.end == asked.end):
        return None
    return step.with_request(given=step.request.given | {timing.name: given.but(value=whole)})


def _with_the_rules_own_hour(work: UnitOfWork, step: Step, rule: str, timing: Field[Any]) -> Step:
    """Start a repeat at its rule's next time, if the rule names an hour and the request none."""
    if "BYHOUR" not in recurrence.parts_of(rule) or not step.request.given.get(timing.name, Given()).is_empty:
        return step
    zone = work.state.chat.local_zone
    next_hour = occurrences.on_the_clock(work.now, zone).replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
    return _starting_at(step, timing, next(recurrence.moments(rule, next_hour), next_hour), zone)


def _at_the_rules_hour(work: UnitOfWork, step: Step, rule: str, timing: Field[Any]) -> Step:
    """Move a request to the time of day that its rule names, on the clock of its place."""
    asked = times_in(step.request.values).get(timing.name)
    if asked is None or (isinstance(timing, WindowField) and timing.span == "date"):
        return step
    now = occurrences.on_the_clock(work.now, asked.zone).replace(minute=0, second=0, microsecond=0)
    stretch = occurrences.stretch_of(asked)
    start = occurrences.on_the_clock(stretch[0], asked.zone) if stretch else now
    coming = (it for it in recurrence.moments(rule, start.replace(hour=0)) if it >= now + timedelta(hours=1))
    first = next(coming, start)
    return step if first.time() == start.time() else _starting_at(step, timing, first, asked.zone)


def _starting_at(step: Step, timing: Field[Any], start: datetime, zone: str) -> Step:
    means = step.request.given.get(timing.name, Given()).means or "departure"
    when = When(at=start.replace(tzinfo=ZoneInfo(zone)), zone=zone)
    given = Given(value=when, means=means, source=Source.ASSUMED)
    return step.with_request(given=step.request.given | {timing.name: given})


def _propose(
    work: UnitOfWork, tx: Transaction, step: Step, draft: Draft, provider: Provider, timing: Field[Any] | None
) -> None:
    first = next(iter(times_in(step.request.values).values()), None)
    stretch = occurrences.stretch_of(first) if first else None
    if draft.rule and timing and not stretch:
        tx.append(step.with_request(questions=(ask(timing, Doubt.NO_HOUR),)).as_revised())
        return
    common = _saved_request(work, tx, step, draft, provider) | {
        "zone": first.zone if first else tx.state.chat.local_zone
    }
    try:
        made: Watch | Repeat
        if draft.rule:
            made = _repeat(tx, draft, draft.rule, provider, common, stretch)
        else:
            made = _watch(work, tx, step, draft, provider, common, stretch)
        made = made.but(text=words.text_of(made), id=_id_of_its_twin(tx, made) or made.id)
        edits.propose(work, tx, "", step.id, [made], [])
    except UserError as error:
        tx.append(step.set_back(BOOK, Failure.INVALID, str(error)))


def _saved_request(work: UnitOfWork, tx: Transaction, step: Step, draft: Draft, provider: Provider) -> dict[str, Any]:
    """Return the parts that a watch and a repeat share."""
    request, chat = step.request, tx.state.chat
    given = frozen(request.given, request.values)
    for field in provider.adapter.fields:
        is_unasked = isinstance(field, PersonField) and not field.is_further and field.name not in request.values
        if is_unasked and chat.session.person and fields.is_oneself(own := given.get(field.name, Given())):
            given[field.name] = own if own.parts else Given(value=chat.session.person, source=Source.DEFAULT)
    return {
        "id": draft.id,
        "text": "",
        "domains": (step.domain,),
        "label": words.label_of(provider.adapter, request, with_times=False),
        "given": given,
        "values": request.values,
        "budget": request.budget,
        "provider": request.provider,
        "ignore_rules": request.ignore_rules,
        "end_is_assumed": not (draft.until or draft.count),
    }


def _repeat(
    tx: Transaction,
    draft: Draft,
    rule: str,
    provider: Provider,
    common: dict[str, Any],
    stretch: tuple[datetime, datetime] | None,
) -> Repeat:
    if stretch is None:
        raise UserError(refusals.NO_TIME_TO_REPEAT)
    start, zone = occurrences.on_the_clock(stretch[0], common["zone"]), ZoneInfo(common["zone"])
    local = list(recurrence.moments(rule, start))
    if not local:
        raise UserError(refusals.NEVER_FIRES)
    gap = min((later - earlier for earlier, later in pairwise(local)), default=recurrence.LONGEST)
    longest = start.replace(tzinfo=zone) + recurrence.LONGEST
    if draft.count and draft.count > len(local):
        raise UserError(refusals.TOO_LONG)
    if draft.count:
        last = local[draft.count - 1]
    else:
        ahead = [it for it in local if it.date() >= (draft.paused_until or it.date())] or local
        last = max(ahead[:_FEWEST_PROPOSED][-1], *(it for it in ahead if it <= ahead[0] + _USUAL_LENGTH))
    # A little past the last, so that moving them all by an hour loses none.
    until = _end_given(tx, draft, zone) or (last + min(gap / 2, timedelta(hours=12))).replace(tzinfo=zone)
    if draft.until and until > longest + timedelta(days=1):
        raise UserError(refusals.TOO_LONG)
    repeat = Repeat(
        **common,
        rule=rule,
        start=start,
        until=until.astimezone(UTC),
        span=stretch[1] - stretch[0],
        gap=gap,
        lead=min(provider.adapter.domain.ask_ahead, gap * _MOST_OF_A_GAP),
        like=draft.like,
        skipped=draft.skipped,
        paused_until=draft.paused_until,
    )
    saved = tx.state.chat.profile.standing.get(draft.id)
    return _counted_as_before(saved, repeat) if isinstance(saved, Repeat) and not draft.count else repeat


def _counted_as_before(old: Repeat, new: Repeat) -> Repeat:
    """Give a changed repeat its old start, if the change has left its times alone.

    A change is drafted from a time to come. To count from that would lose any sooner one, and would keep the wrong
    hour if the clocks skip it.
    """
    is_untouched = new.values[next(iter(times_in(new.values)))].source is Source.RULE
    reaches_its_end = occurrences.on_its_clock(new, new.until) <= old.start + recurrence.LONGEST
    if not (is_untouched and reaches_its_end and (old.rule, old.zone) == (new.rule, new.zone)):
        return new
    return new.but(start=old.start, values=occurrences.moved(new.values, old.start - new.start))


def _watch(
    work: UnitOfWork,
    tx: Transaction,
    step: Step,
    draft: Draft,
    provider: Provider,
    common: dict[str, Any],
    stretch: tuple[datetime, datetime] | None,
) -> Watch:
    if not (providers := _watchable(work, provider)):
        raise UserError(refusals.cannot_be_watched(step.domain))
    booked = tx.state.step(draft.booking or "")
    legs = itinerary.of_step(booked) if booked and not booked.ending else ()
    if draft.booking and not (legs and tx.now < legs[0].starts_at):
        raise UserError(refusals.BOOKING_HAS_BEGUN)
    is_for_a_time = booked and step.request.budget is None and matching.asks_for_the_same(step.request.values, booked)
    earlier = bool(is_for_a_time and stretch and stretch[0] <= legs[0].starts_at)
    if earlier and stretch and stretch[0] == legs[0].starts_at and not (booked and booked.seller):
        raise UserError(refusals.NOTHING_TO_WATCH_FOR)
    has_times = bool(times_in(step.request.values))
    useful_until = stretch[1] if stretch else tx.now + (_WATCHING_FOR_NOW if has_times else recurrence.LONGEST)
    useful_until = min(useful_until, legs[0].starts_at) if legs else useful_until
    until = _end_given(tx, draft, ZoneInfo(common["zone"])) or tx.now + _USUAL_LENGTH
    label = words.label_of(provider.adapter, step.request, with_times=not earlier)
    return Watch(
        **common | {"label": label},
        until=min(until, useful_until).astimezone(UTC),
        useful_until=useful_until,
        providers=tuple(it.adapter.name for it in providers),
        pace=providers[0].pace,
        booking=draft.booking,
        earlier=earlier,
        step=draft.step,
    )


def _watchable(work: UnitOfWork, first: Provider) -> list[Provider]:
    """List the providers that can say what they have, in the order that a search would try them."""
    return [it for it in (first, *work.deps.alternatives_to(first.venue)) if not it.adapter.hand_off]


def _end_given(tx: Transaction, draft: Draft, zone: ZoneInfo) -> datetime | None:
    until = draft.until and draft.until.replace(tzinfo=draft.until.tzinfo or zone)
    if until and until <= tx.now:
        raise UserError(refusals.ended_already(until, zone.key))
    if until and until.year == MAXYEAR:  # and so too far off even to count with
        raise UserError(refusals.TOO_LONG)
    return until


def _id_of_its_twin(tx: Transaction, made: Watch | Repeat) -> str | None:
    """Find a saved request for the very same thing, so that asking twice does not bring two cards each time."""

    def essence(it: Watch | Repeat) -> object:
        return values_of(it.values), it.rule if isinstance(it, Repeat) else it.booking

    saved = tx.state.chat.profile.standing
    twins = (key for key, it in saved.items() if isinstance(it, Watch | Repeat) and essence(it) == essence(made))
    return None if made.id in saved else next(twins, None)
