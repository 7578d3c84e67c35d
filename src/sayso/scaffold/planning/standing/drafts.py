"""Opens the step in which a watch or a repeat is drafted: from nothing, another step, or one that is saved."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta

from sayso.core import itinerary
from sayso.core.messages import plan_of
from sayso.core.plans import Step, StepRequest
from sayso.core.request import Given, Goal, Resolved, Source, times_in
from sayso.core.standing_requests import occurrences, recurrence
from sayso.core.standing_requests.kinds import Draft, Repeat, SavedRequest, Watch
from sayso.core.standing_requests.recurrence import Recurrence
from sayso.kit import Person, Place, When, Window, WindowField
from sayso.scaffold.planning import search, transitions
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.render.standing import refusals
from sayso.scaffold.unit_of_work import UnitOfWork, UserError
from sayso.store import Transaction

BECAME_A_REQUEST = "it became a standing request"
_TOO_SOON_TO_CHANGE = timedelta(minutes=10)


def read_rule(text: str) -> Recurrence:
    try:
        return recurrence.read(text)
    except recurrence.RuleError as error:
        raise UserError(str(error)) from None


def open_new(
    work: UnitOfWork,
    tx: Transaction,
    domain: str,
    intent: str,
    rule: Recurrence | None,
    source: Step | Mapping[str, Given],
) -> str:
    """Open a draft of a repeat or, with no rule, of a watch. It starts from what `source` asked for, or has booked."""
    edits.check_room_for_a_standing_request(tx.state)
    draft = _with_rule(Draft(id=f"{'repeat' if rule else 'watch'}:{work.deps.new_id(4)}"), rule)
    if not isinstance(source, Step):
        return _open(work, tx, domain, intent, StepRequest(standing=draft, given=dict(source)))
    if source.booking and not rule and source.ending:
        raise UserError(refusals.nothing_to_better(source))
    latest, plan = tx.state.step(source.id), tx.state.plans.get(plan_of(source.id))
    is_open, is_in_a_trip = bool(latest and latest.unbooked), bool(plan and len(plan.steps) > 1)
    if is_open and is_in_a_trip and not rule:
        draft = draft.but(step=source.id)
    request = _from_a_booking(work, source, draft) if source.booking else _from_a_request(source, draft)
    kept = {name: it for name, it in request.given.items() if not tx.state.chat.profile.has_forgotten(it.value)}
    step_id = _open(work, tx, domain, intent, request.but(given=kept))
    if latest and is_open and not is_in_a_trip:
        transitions.drop(tx, latest, BECAME_A_REQUEST)
    return step_id


def reopen(work: UnitOfWork, tx: Transaction, key: str, intent: str, rule: Recurrence | None) -> str:
    """Return the id of the step that drafts a watch or a repeat, after giving it any new rule."""
    step, draft = _draft_of(work, tx, key, intent)
    if rule and draft.rule is None:
        raise UserError(refusals.A_WATCH_CANNOT_REPEAT)
    _redraft(tx, step, _with_rule(draft, rule))
    return step.id


def reschedule(
    work: UnitOfWork,
    tx: Transaction,
    key: str,
    intent: str,
    skip: tuple[date, ...] | None,
    paused_until: date | None,
    until: date | None,
) -> str:
    """Change the days of a watch or a repeat. Skips add up, and an empty list of them takes all back."""
    step, draft = _draft_of(work, tx, key, intent)
    if draft.rule is None and (skip or paused_until):
        raise UserError(refusals.A_WATCH_CANNOT_PAUSE)
    if skip and isinstance(current := edits.latest(tx.state, draft.id, tx.now), Repeat):
        days = {occurrences.on_its_clock(current, it).date() for it in occurrences.by_the_rule(current)}
        if missing := [day for day in skip if day not in days]:
            raise UserError(refusals.not_an_occurrence(current, missing[0]))
    if skip is not None:
        draft = draft.but(skipped=tuple(sorted({*draft.skipped, *skip})) if skip else ())
    if until:
        draft = draft.but(until=datetime.combine(until, time.max), count=None)
    elif paused_until and draft.until and draft.until.date() <= paused_until:  # so a new end is proposed
        draft = draft.but(until=None)
    _redraft(tx, step, draft.but(paused_until=paused_until or draft.paused_until))
    return step.id


def request_of(saved: SavedRequest, given: Mapping[str, Given], values: Mapping[str, Resolved]) -> StepRequest:
    wishes = {"budget": saved.budget, "provider": saved.provider, "ignore_rules": saved.ignore_rules}
    return StepRequest(given=dict(given), values=dict(values)).but(**wishes)


def frozen(given: Mapping[str, Given], values: Mapping[str, Resolved]) -> dict[str, Given]:
    """Return a request that will mean the same later, and elsewhere.

    Times and places become values. What came from the user's memory stays a name, so that it follows a change there.
    """
    kept = {name: it for name, it in given.items() if not it.tie}
    for name, item in values.items():
        old, value = kept.get(name, Given()), item.value
        if isinstance(value, When | Window):
            value = When(at=value.arrive_by or value.at, zone=value.zone) if isinstance(value, When) else value
            kept[name] = Given(value=value, source=item.source, means=_meaning(item.value))
        elif isinstance(value, Place | Person) and item.source is Source.SAVED:
            kept[name] = old.but(value=None)
        elif isinstance(value, Place):
            kept[name] = old.but(value=value, source=item.source)
    return kept


def under_way(given: Given, resolved: Resolved | None) -> Window | None:
    """Return the stretch that some words were read as, if it had begun when they were said, and so starts then."""
    window = resolved.value if resolved and given.words and given.value is None else None
    return window if isinstance(window, Window) and given.said_at and window.start <= given.said_at else None


def _meaning(value: object) -> str | None:
    return ("arrival" if value.arrive_by else "departure") if isinstance(value, When) else None


def _draft_of(work: UnitOfWork, tx: Transaction, key: str, intent: str) -> tuple[Step, Draft]:
    """Find a draft by its own id or its step's. For a saved request, one is opened if need be."""
    saved = tx.state.chat.profile.standing.get(key)
    if isinstance(saved, Watch | Repeat) and not any(it.draft and it.draft.id == key for it in tx.state.open_steps()):
        _open(work, tx, saved.domain, intent, _from_a_saved_one(tx, saved))
    for step in tx.state.open_steps():
        if step.draft and key in (step.id, step.draft.id):
            return step, step.draft
    raise UserError(refusals.UNKNOWN)


def _open(work: UnitOfWork, tx: Transaction, domain: str, intent: str, request: StepRequest) -> str:
    step_id = transitions.add(work, tx, domain, intent)
    step = tx.state.plans[plan_of(step_id)].steps[step_id].but(request=request.but(goal=Goal.EDIT))
    tx.append(step.but(venue=search.provider_for(work, step).venue).as_revised())
    return step_id


def _redraft(tx: Transaction, step: Step, draft: Draft) -> None:
    if draft != step.draft:
        transitions.void(tx, step.id, "the request changed")
        tx.append(step.with_request(standing=draft).as_revised())


def _with_rule(draft: Draft, rule: Recurrence | None) -> Draft:
    if rule is None:
        return draft
    draft = draft.but(rule=rule.rule, skipped=tuple(sorted({*draft.skipped, *rule.skipped})))
    return draft.but(until=rule.until, count=rule.times) if rule.until or rule.times else draft


def _from_a_request(step: Step, draft: Draft) -> StepRequest:
    request = step.request
    # The provider that a failed search was last passed on to is no choice of the user's.
    provider = None if step.hand_off else request.provider
    given, rules = frozen(request.given, request.values), request.ignore_rules
    if draft.rule:  # which needs the whole stretch, and only the words hold that
        given |= {name: it for name, it in request.given.items() if under_way(it, request.values.get(name))}
    return StepRequest(standing=draft, given=given, budget=request.budget, provider=provider, ignore_rules=rules)


def _from_a_booking(work: UnitOfWork, step: Step, draft: Draft) -> StepRequest:
    """Ask for the same again: for a repeat from its next time on, and for a watch at any time before this one."""
    adapter, legs = search.provider_for(work, step).adapter, itinerary.of_step(step)
    values, times = dict(step.request.values), times_in(step.request.values)
    if legs and times:
        name, asked = next(iter(times.items()))
        start = When(at=legs[0].starts_at.replace(second=0, microsecond=0), zone=legs[0].zone)
        field = work.deps.fields(step.domain).get(name)
        if not draft.rule and isinstance(field, WindowField) and field.span == "any" and work.now < legs[0].starts_at:
            before = Window(start=work.now, end=legs[0].starts_at, zone=start.zone)
            values[name] = Resolved(value=before, source=Source.ASSUMED)
        elif step.seller or occurrences.stretch_of(asked) is None:
            values[name] = Resolved(value=start, source=Source.ASSUMED)
    if draft.rule:
        values = _a_turn_later(draft.rule, values, work.now)
    given = frozen(step.request.given, values)
    if (seller := adapter.domain.seller) and step.seller:
        given.setdefault(seller, Given(value=step.seller, source=Source.ASSUMED))
    provider = step.venue.provider if step.venue else None
    draft = draft.but(like=step.picked and step.picked.title) if draft.rule else draft.but(booking=step.id)
    return StepRequest(standing=draft, given=given, provider=provider)


def _a_turn_later(rule: str, values: dict[str, Resolved], now: datetime) -> dict[str, Resolved]:
    """Move a booking's times on to the next that a rule names, counting from the booking."""
    first = next(iter(times_in(values).values()), None)
    if first is None or (stretch := occurrences.stretch_of(first)) is None:
        return values
    start, passed = (occurrences.on_the_clock(it, first.zone) for it in (stretch[0], max(stretch[0], now)))
    following = next((it for it in recurrence.moments(rule, start) if it > passed), start)
    return occurrences.moved(values, following - start)


def _from_a_saved_one(tx: Transaction, saved: SavedRequest) -> StepRequest:
    draft, given, values = Draft(id=saved.id, until=saved.until), saved.given, saved.values
    if isinstance(saved, Repeat):
        soon = tx.now + _TOO_SOON_TO_CHANGE - saved.span
        if following := next((it for it in occurrences.by_the_rule(saved) if it > soon), None):
            given, values = occurrences.given_for(saved, following), occurrences.values_for(saved, following)
        skipped = tuple(day for day in saved.skipped if day >= occurrences.on_its_clock(saved, tx.now).date())
        draft = draft.but(rule=saved.rule, like=saved.like, skipped=skipped, paused_until=saved.paused_until)
    elif isinstance(saved, Watch):  # whose end follows its time, unless the user set it
        booking = tx.state.chat.progress[saved.id].booking
        draft = draft.but(booking=booking, step=saved.step, until=None if saved.end_is_assumed else saved.until)
    return request_of(saved, given, values).but(standing=draft)
