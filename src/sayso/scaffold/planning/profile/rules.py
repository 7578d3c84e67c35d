"""Turns what a model heard into a typed rule."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import time
from typing import Any, Literal
from zoneinfo import ZoneInfo

from sayso.core import rules, spending
from sayso.core.rules import Cap, Condition, Per, Rule
from sayso.kit import ChoiceField, CountField, Disposition, Field, Money, PlaceField, Window
from sayso.resolve import amounts, places
from sayso.resolve.times import Period, read_time
from sayso.scaffold.planning.profile.carrying_over import FROM_NOW_ON
from sayso.scaffold.planning.profile.values import value_of
from sayso.scaffold.render.rules import scope, text_of
from sayso.scaffold.unit_of_work import UnitOfWork, UserError

Kind = Literal["cap", "prefer", "rank", "provider", "never", "notices", "quiet", "instruction"]

_ABSURD = 1_000_000
_ABSURD_IN_SMALL_UNITS = 10**10
_LARGE_UNITS = ("USD", "EUR", "GBP", "CHF", "CAD", "AUD", "NZD")
_WHOLE_STRETCHES: dict[str, Per] = {"today": "day", "tonight": "day", "this week": "week", "this month": "month"}
_WITHOUT_END = (FROM_NOW_ON, "always", "forever")
_SMALL_WORDS = frozenset({"a", "an", "the", "my", "is", "has", "it", "s", "i"})
_NO_CONFIRMATION = re.compile(
    r"(?i)\b(without|never|don['\u2019]?t|do not|no need to|skip|stop)\b.{0,30}\b(ask|asking|confirm\w*)\b"
    r"|auto.?(confirm|book)"
)


@dataclass(frozen=True, kw_only=True)
class Heard:
    kind: Kind
    value: str
    domains: Sequence[str] = ()
    field: str | None = None
    per: Per | None = None
    only: str | None = None
    when: Sequence[tuple[str, str]] = ()


async def write(work: UnitOfWork, heard: Heard) -> Rule:
    """Make a rule, with its text. Raises `UserError`, in words that can be passed on to the user."""
    known = work.deps.domains
    if unknown := [name for name in heard.domains if name not in known]:
        raise UserError(f'I don\'t book "{unknown[0][:40]}". A rule can be about: {", ".join(known)}.')
    if heard.when and heard.kind not in ("prefer", "never"):
        raise UserError("Only a preference or a prohibition can have a condition. An instruction can hold it in words.")
    if heard.only and heard.kind != "cap":
        raise UserError("Only a cap can hold for a time. Any other rule holds until it is removed.")
    rule = await _rule(work, replace(heard, domains=sorted(set(heard.domains)), value=heard.value.strip()))
    return rule.but(text=text_of(work.deps, rule))


async def _rule(work: UnitOfWork, heard: Heard) -> Rule:
    match heard.kind, heard.value.casefold():
        case "cap", _:
            return _cap(work, heard)
        case "prefer", _:
            return await _preference(work, heard)
        case "rank", ("cheapest" | "fastest") as by:
            return rules.Ranking(text="", domains=tuple(heard.domains), by=by)
        case "rank", _:
            raise UserError("I can rank options by cheapest or fastest. Anything else can be kept as an instruction.")
        case "provider", _:
            return _provider_default(work, heard)
        case "never", _:
            return await _prohibition(work, heard)
        case "notices", _:
            return _notices(work, heard)
        case "quiet", hours:
            return _quiet_hours(hours)
    if _NO_CONFIRMATION.search(heard.value):
        raise UserError("Confirmation can't be switched off, by a rule or otherwise.")
    if not heard.value:
        raise UserError("An instruction needs the user's words.")
    return rules.Instruction(text="", words=heard.value, domains=tuple(heard.domains))


def checked_amount(words: str, usual: str | None) -> Money:
    """Read the amount of a cap. Raises ValueError, in words for the user."""
    amount = amounts.read_amount(words, usual)
    if amount.amount <= 0:
        raise ValueError(
            f"A cap must be more than zero, and {amount} isn't. To stop something altogether, prohibit it."
        )
    if amount.amount >= (_ABSURD if amount.currency in _LARGE_UNITS else _ABSURD_IN_SMALL_UNITS):
        raise ValueError(f"{amount} is too large to be a cap. What did you mean?")
    return amount


def _cap(work: UnitOfWork, heard: Heard) -> Cap:
    zone = work.state.chat.local_zone
    try:
        amount = checked_amount(heard.value, amounts.currency_in(zone))
    except ValueError as error:
        raise UserError(str(error)) from None
    only = (heard.only or "").casefold().strip()
    made = Cap(text="", domains=tuple(heard.domains), amount=amount, per=heard.per or "period", zone=zone)
    if only in _WITHOUT_END:  # `completed_cap` takes it from here
        return made.but(starts=work.now)
    return _for_a_time(made, only, spending.Clock(work.now, zone, work.now)) if only else made


def _for_a_time(made: Cap, only: str, clock: spending.Clock) -> Cap:
    local = clock.now.astimezone(ZoneInfo(clock.zone))
    words = "today" if only == "tonight" else re.sub(r"^(until|till|through) ", "", only)
    readings = read_time(words, local)
    match readings.options:
        case [Period(start=start, end=end)] if not readings.problem:
            # A stretch that is under way counts from its beginning, so "today" includes this morning.
            if per := _WHOLE_STRETCHES.get(only):
                start = spending.since(made.but(per=per), clock) or start
            elif start <= clock.now or words != only:
                start = Window.whole(local.date(), clock.zone).start
            if made.per == per:
                made = made.but(per="period")
            return made.but(starts=start, until=end)
    raise UserError(f'{readings.problem or ""} For which days should the cap hold? Say it like "today".'.strip())


async def _preference(work: UnitOfWork, heard: Heard) -> Rule:
    fields = _fields(work, heard)
    eligible = {name: it for name, it in fields.items() if it.type in ("choice", "payment", "count")}
    if (field := eligible.get(heard.field or "")) is None:
        raise UserError(
            f"A preference sets one of: {', '.join(eligible)}. Anything else can be kept as an instruction."
        )
    earlier = dict(list(fields.items())[: list(fields).index(field.name)])
    value = await value_of(work, heard.domains[0], field, heard.value)
    when = await _conditions(work, heard, earlier)
    return rules.Preference(text="", domains=tuple(heard.domains), field=field.name, value=value, when=when)


def _provider_default(work: UnitOfWork, heard: Heard) -> Rule:
    serving = [it.adapter for it in work.deps.providers if not heard.domains or it.adapter.domain.name in heard.domains]
    for adapter in serving:
        if heard.value.casefold() in (adapter.name, adapter.title.casefold()):
            return rules.ProviderDefault(text="", domains=tuple(heard.domains), provider=adapter.name)
    titles = ", ".join(dict.fromkeys(adapter.title for adapter in serving))
    raise UserError(f'"{heard.value[:40]}" isn\'t set up here. For {scope(heard.domains)} there is: {titles}.')


async def _prohibition(work: UnitOfWork, heard: Heard) -> Rule:
    if not heard.value and not heard.domains:
        raise UserError("What should never be booked?")
    words = [heard.value.casefold()] if heard.value else []
    for domain in heard.domains or work.deps.domains:
        for field in work.deps.fields(domain).values():
            for choice, synonyms in field.choices.items() if isinstance(field, ChoiceField) else ():
                if heard.value.casefold() in (choice, *synonyms):
                    words += (choice, *synonyms)
    when = await _conditions(work, heard, _fields(work, heard) if heard.when else {})
    return rules.Prohibition(text="", domains=tuple(heard.domains), words=tuple(dict.fromkeys(words)), when=when)


def _notices(work: UnitOfWork, heard: Heard) -> Rule:
    if heard.value not in list(Disposition):
        raise UserError(f"For notices, the value is one of: {', '.join(Disposition)}.")
    domains = [domain for name, domain in work.deps.domains.items() if not heard.domains or name in heard.domains]
    said, fits = _stems(heard.field or ""), {}
    for domain in domains:
        for event, others in domain.events.items():
            phrases = (_stems(phrase) for phrase in (event, *others))
            fits[domain.name, event] = max((len(phrase) for phrase in phrases if phrase <= said), default=0)
    exact = [(name, event) for name, event in fits if event == heard.field]
    best = exact or [found for found, fit in fits.items() if fit == max(1, *fits.values())]
    if len(best) != 1:
        events = "; ".join(f"{event} ({name})" for name, event in best or fits)
        raise UserError(f"Which news do you mean? I can change what I do when: {events}.")
    [(name, event)] = best
    return rules.Notices(text="", domains=(name,), event=event, disposition=Disposition(heard.value))


def _quiet_hours(hours: str) -> Rule:
    try:
        edges = ("00:00", "00:00") if hours == "none" else hours.split("-")
        start, end = (time.fromisoformat(it.strip().zfill(5)) for it in edges)
    except ValueError:
        raise UserError('Give quiet hours like "23:00-08:00", or "none".') from None
    return rules.QuietHours(text="", start=time(start.hour, start.minute), end=time(end.hour, end.minute))


def _stems(words: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w+", words.casefold()) if word not in _SMALL_WORDS}


async def _conditions(work: UnitOfWork, heard: Heard, fields: dict[str, Field[Any]]) -> tuple[Condition, ...]:
    usable = {name: it for name, it in fields.items() if isinstance(it, PlaceField | ChoiceField | CountField)}
    conditions = []
    for name, words in heard.when:
        if (field := usable.get(name)) is None:
            raise UserError(
                f"That rule can depend on: {', '.join(usable)}. Anything else can be kept as an instruction."
            )
        any_airport = isinstance(field, PlaceField) and places.is_any_airport(words)
        value = None if any_airport else await value_of(work, heard.domains[0], field, words)
        conditions.append(Condition(field=name, equals=value))
    return tuple(conditions)


def _fields(work: UnitOfWork, heard: Heard) -> dict[str, Field[Any]]:
    if len(heard.domains) != 1:
        raise UserError(f"Which is that rule for: {', '.join(work.deps.domains)}?")
    return work.deps.fields(heard.domains[0])
