"""A plan's story, for someone who was not there. It is a pure function of log entries."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce

from sayso.core import entries as facts
from sayso.core import plan_fold, plans
from sayso.core.entries import Entry, Fact
from sayso.core.messages import Kind, Message
from sayso.core.outside import CALL, RESULT
from sayso.core.request import Resolved, Source
from sayso.kit import Booking, Offer
from sayso.reports.threads import thread_of

_NOTHING_NEW = "its status had not changed"
_OFFERS_NAMED = 5
_LONGEST_QUOTE = 400


@dataclass(frozen=True)
class Event:
    at: datetime
    what: str
    """A word or two, such as "Confirmed"."""
    text: str
    details: tuple[str, ...] = ()
    trouble: bool = False
    times: int = 1
    """How many like it came in a row. `until` is the time of the last."""
    until: datetime | None = None


@dataclass(frozen=True)
class Story:
    plan: plans.Plan
    events: tuple[Event, ...]


def story_of(plan_id: str, entries: Iterable[Entry]) -> Story | None:
    """Tell a plan's story, or return None if the entries hold no such plan."""
    thread = thread_of(plan_id, entries)
    start: plans.Plan | None = None
    plan = reduce(plan_fold.fold, (entry for entry in thread if entry.fact.about()), start)
    return Story(plan, tuple(_folded(_Narrator(plan, thread).events()))) if plan else None


def _folded(events: Iterable[Event]) -> list[Event]:
    told: list[Event] = []
    for event in events:
        if told and (told[-1].what, told[-1].text, told[-1].details) == (event.what, event.text, event.details):
            told[-1] = replace(told[-1], times=told[-1].times + 1, until=event.at)
        else:
            told.append(event)
    return told


class _Narrator:
    """Remembers what it has told, so as to tell only what is new."""

    def __init__(self, plan: plans.Plan, thread: list[Entry]) -> None:
        self._plan = plan
        self._thread = thread
        self._brought_news = {entry.cause for entry in thread if isinstance(entry.fact, facts.StepFact)}
        self._buttons: dict[str | None, str] = {}
        self._values: dict[str, Mapping[str, Resolved]] = {}
        self._bookings: dict[str, Booking] = {}
        self._last_card: list[str] = []
        self._writing = False

    def events(self) -> Iterator[Event]:
        for entry in self._thread:
            if event := self._event(entry):
                yield event

    def _event(self, entry: Entry) -> Event | None:
        match fact := entry.fact:
            case facts.Received(text=str(text)):
                return Event(entry.at, "User said", _quoted(text))
            case facts.Received(pin=facts.Pin()):
                return Event(entry.at, "User shared", "a location")
            case facts.HostCalled(call=call):
                who = "User filled in" if isinstance(fact, facts.FormSent) else "Host called"
                return Event(entry.at, who, _shortened(f"{fact.host}: {call.name} {json.dumps(call.arguments)}"))
            case facts.Received():
                return Event(entry.at, "User pressed", _quoted(self._buttons.get(fact.press, "a button")))
            case facts.Revised():
                return self._revised(entry.at, fact)
            case facts.Sent():
                self._buttons |= {action.id: action.label for action in fact.message.actions}
                return self._sent(entry.at, fact.message)
            case facts.Writing():
                self._writing = True
                return Event(entry.at, "Sent", fact.request)
            case facts.Called():
                return self._called(entry, fact)
            case facts.Succeeded() if self._plan.steps[fact.step].is_a_tool_call:
                return Event(entry.at, "Returned", _quoted(str(fact.booking.private.get(RESULT))))
            case facts.BookingFact(booking=booking):
                before, self._bookings[fact.step] = self._bookings.get(fact.step), booking
                if isinstance(fact, facts.Tracked) and before and _in_short(before) == _in_short(booking):
                    return Event(entry.at, "Checked", _NOTHING_NEW)
            case facts.Lost():
                self._writing = False  # after a crash, the write's own call was never logged
            case facts.Ended():
                reason = self._plan.steps[fact.step].reason
                return Event(entry.at, fact.state.capitalize(), reason, trouble=fact.state == "failed")
        return _progress(entry.at, fact) or _trouble(entry.at, fact)

    def _revised(self, at: datetime, fact: facts.Revised) -> Event | None:
        before, self._values[fact.step] = self._values.get(fact.step, {}), fact.values
        changed = {name: item for name, item in fact.values.items() if before.get(name) != item}
        defaults = [name for name, item in changed.items() if item.source is Source.DEFAULT]
        details = [f"{name}: {item.value} ({item.source})" for name, item in changed.items() if name not in defaults]
        details += [f"Left to their defaults: {', '.join(defaults)}"] if defaults else []
        return Event(at, "Understood", fact.label, tuple(details)) if changed else None

    def _sent(self, at: datetime, message: Message) -> Event:
        if message.card:
            before, self._last_card = self._last_card, [f"{row.label}: {row.text} {row.mark}" for row in message.rows]
            rows = [row for row in self._last_card if row not in before]
            rows += ["The rest was as on the card before."] if len(rows) < len(message.rows) else []
            return Event(at, "Card shown", f"{message.title} {message.badge and f'[{message.badge}]'}", tuple(rows))
        if message.kind is Kind.RECEIPT:
            return Event(at, "Receipt", f"{message.body} {message.title}")
        lines = (line.strip() for line in message.text.splitlines())
        return Event(at, "Asked" if message.asks else "Told", _shortened(" / ".join(lines)))

    def _called(self, entry: Entry, fact: facts.Called) -> Event | None:
        wrote, self._writing = self._writing, False
        last = fact.exchanges[-1] if fact.exchanges else None
        status = f"HTTP {last.status}" if last and last.status else "no answer"
        is_http = last is not None and not last.request.startswith(f"{CALL} ")
        if fact.error:
            code = f" ({status})" if is_http and status not in fact.error else ""
            return Event(entry.at, "Call failed", f"{fact.provider} {fact.function}: {fact.error}{code}", trouble=True)
        if wrote and last:
            return Event(
                entry.at,
                "Answered",
                f"{status if is_http else 'a result'} from {fact.provider}, in {last.milliseconds} ms",
            )
        if fact.check and entry.seq not in self._brought_news:
            return Event(entry.at, "Checked", _NOTHING_NEW)
        return None


def _progress(at: datetime, fact: Fact) -> Event | None:
    match fact:
        case facts.ModelAnswered():
            calls = (f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in fact.calls)
            return Event(at, "Model", _shortened(f"{fact.model}: {'; '.join(calls) or _quoted(fact.text)}"))
        case facts.Fired():
            return Event(at, "Came due", fact.lead)
        case facts.PlanNoted() if fact.left_out:
            return Event(at, "Left out", ", ".join(_quoted(it) for words in fact.left_out.values() for it in words))
        case facts.PlanNoted():
            return Event(at, "Model noted", _quoted(fact.notes))
        case facts.Amended():
            return Event(at, "Change asked", fact.label)
        case facts.Edited():
            return Event(at, "Applied", "the card's change to the user's rules or memory")
        case facts.Offered():
            return Event(at, "Offered", _offers(fact.offers))
        case facts.Confirmed():
            how = "by its button" if fact.pressed else "by a typed yes"
            return Event(at, "Confirmed", f"that card, {how} (terms {fact.digest[:8]})")
        case facts.Claimed(claim=claim):
            spent = f"the terms still held, so the yes was spent: {claim.proposal.operation} {_offers((claim.offer,))}"
            return Event(at, "Rechecked", spent)
        case facts.Voided():
            return Event(at, "Card closed", fact.reason)
        case facts.Checkpointed():
            return Event(at, "Reached", fact.name)
        case facts.Succeeded():
            return Event(at, "Went through", _standing(fact.booking), (f"Reference: {fact.booking.reference}",))
        case facts.Tracked():
            return Event(at, "Changed", _standing(fact.booking))
        case facts.Vouched():
            return Event(at, "User's word", fact.booking.summary)
        case facts.Signalled(worth_a_read=True):
            return Event(at, "Webhook", fact.type)
        case facts.HeardAgain():
            return Event(at, "Heard again", "the provider answered")
        case facts.Charged():
            return Event(at, "Charged", str(fact.amount or "the provider never said how much"))
        case facts.Diverted():
            return Event(at, "Fell back", _shortened(fact.reason))
        case facts.Deferred():
            return Event(at, "Deferred", "it could not be reserved ahead")
        case facts.HandedOff():
            return Event(at, "Handed off", fact.offer.title)
        case facts.Unsettled():
            return Event(at, "Taken up", fact.reason)
        case facts.Woken():
            return Event(at, "Woke", "it was time to ask")
    return None


def _trouble(at: datetime, fact: Fact) -> Event | None:
    match fact:
        case facts.ModelFailed():
            what, text = "Model failed", f"{fact.model} {fact.reason}"
        case facts.ToolCalled(refused=True):
            what, text = "Tool refused", f"{fact.name}: {fact.result}"
        case facts.Faulted():
            what, text = "Sayso's bug", fact.error
        case facts.SetBack():
            what, text = "Set back", fact.reason
        case facts.Missed():
            what, text = "Missed", fact.reason
        case facts.WentSilent():
            what, text = "No news", f"it became unresolved: {fact.reason}"
        case facts.FellBehind():
            limit = f"a limit of {fact.reads_per_hour} reads an hour"
            what, text = "Fell behind", f"{limit} kept it from being read every {fact.bound.total_seconds():.0f} s"
        case facts.Rejected():
            what, text = "Yes ignored", fact.reason
        case facts.Refused():
            what, text = "Refused", f"{fact.words} ({fact.failure})"
        case facts.Lost():
            what, text = "Answer lost", f"the outcome was unknown: {fact.reason}"
        case facts.FoundAbsent(users_word=True):
            what, text = "Not found", "the user said that the request had not gone through"
        case facts.FoundAbsent():
            what, text = "Not found", "the provider had no record of the request"
        case _:
            return None
    return Event(at, what, _shortened(text), trouble=True)


def _offers(offers: tuple[Offer, ...]) -> str:
    named = [f"{offer.title} at {offer.price or 'an unknown price'}" for offer in offers[:_OFFERS_NAMED]]
    more = [f"and {len(offers) - len(named)} more"] if len(offers) > len(named) else []
    return ", ".join(named + more) or "nothing"


def _in_short(booking: Booking) -> tuple[object, ...]:
    return booking.status, booking.details, booking.starts_at


def _standing(booking: Booking) -> str:
    return f"status {booking.status}" + (f", charged {booking.charged}" if booking.charged else "")


def _quoted(text: str) -> str:
    return f'"{_shortened(text)}"'


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
