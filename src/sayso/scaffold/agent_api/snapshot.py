"""What a reasoner is shown each turn. It is built from the log, and holds no action id. `bounds` cuts it to size."""

from collections.abc import Sequence
from datetime import datetime, time
from decimal import Decimal
from typing import TypeVar, cast
from zoneinfo import ZoneInfo

from pydantic import Field

from sayso.core import entries as facts
from sayso.core.buttons import message_in
from sayso.core.costs import Sum
from sayso.core.entries import Entry
from sayso.core.lifecycle import LEFT_TO_THE_USER, State
from sayso.core.message_parts import ANY_ANSWER
from sayso.core.messages import Kind
from sayso.core.plans import Plan, Step
from sayso.core.profile import DETAILS
from sayso.core.proposal import BOOK, CANCEL
from sayso.core.request import Given, Goal, Source
from sayso.core.rules import Instruction
from sayso.core.spending import Charge
from sayso.core.standing_requests import schedule
from sayso.core.text import cut
from sayso.kit import Frozen, Offer, Person, When, describe_time
from sayso.resolve.people import name_of
from sayso.scaffold.render import labels, own_calendar, prices, profile
from sayso.scaffold.render.options import OPTIONS_SHOWN, in_brief, listed_as
from sayso.scaffold.render.standing.words import how_it_stands
from sayso.scaffold.render.text import lines
from sayso.scaffold.unit_of_work import UnitOfWork

V = TypeVar("V", bound=Frozen)

_LONGEST_LINE = 700
_WAITS = {State.QUEUED: "for the steps before it"} | dict.fromkeys(
    LEFT_TO_THE_USER,
    "for the user to book it themselves. If they say when or for how much, `answer` booked_for or cost",
)


class QuestionView(Frozen):
    field: str
    type: str
    text: str
    choices: tuple[str, ...] = ()


class OfferView(Frozen):
    number: int | None = None
    title: str
    price: str
    summary: str = ""
    terms: dict[str, str] = {}
    calendar: str | None = None
    """Set if it clashes with the user's own calendar."""
    # For basic mode, so that it need not read the words above. No model is sent these.
    amount: Decimal | None = Field(None, exclude=True)
    starts: time | None = Field(None, exclude=True)


class CardView(Frozen):
    operation: str
    offer: OfferView
    at_most: str
    expired: bool = False
    caps: tuple[str, ...] = ()


class BookingView(Frozen):
    reference: str
    status: str
    offer: OfferView | None = None
    details: dict[str, str] = {}


class StepView(Frozen):
    id: str
    domain: str
    label: str
    state: str
    provider: str | None = None
    in_focus: bool = False
    """The last thing put to the user was about this step."""
    fields: dict[str, str] = {}
    follows: dict[str, str] = {}
    """Fields taken from another step."""
    questions: tuple[QuestionView, ...] = ()
    options: tuple[OfferView, ...] = ()
    more_options: int = 0
    """How many more `inspect` would return."""
    card: CardView | None = None
    booking: BookingView | None = None
    paid: str | None = None
    """All that it has cost, with its changes and refunds."""
    replaces: str | None = None
    """A booking that it is to take the place of."""
    occurrence_of: str | None = None
    setback: str | None = None
    waits: str | None = None
    asks_at: str | None = None
    """It can't be reserved, so the user will be asked then."""
    operations: tuple[str, ...] = ()
    """What `propose` accepts for it."""


class PlanView(Frozen):
    id: str
    intent: str
    notes: str = ""
    paid: str | None = None
    steps: tuple[StepView, ...]

    @property
    def in_focus(self) -> bool:
        return any(step.in_focus for step in self.steps)


class UserView(Frozen):
    details: str | None = None
    location: str | None = None
    places: dict[str, str] = {}
    pays_with: dict[str, tuple[str, ...]] = {}
    """The payment methods, by the domain that takes them."""
    remembered: dict[str, str] = {}
    """By id."""
    rules: dict[str, str] = {}
    """By id. Code applies these."""
    instructions: dict[str, str] = {}
    """By id. Only a model can follow these."""
    standing: dict[str, str] = {}
    """Watches, repeats and reminders, by id."""
    # For basic mode, as with an offer.
    others: tuple[str, ...] = Field((), exclude=True)
    """The names of the other people who are saved, or are in an open plan."""
    paid: str | None = Field(None, exclude=True)
    """What the open plans have cost together."""

    @property
    def payment_methods(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label for labels in self.pays_with.values() for label in labels))


class QuoteView(Frozen):
    domain: str
    fields: dict[str, str]


class EndedView(Frozen):
    domain: str
    state: str
    fields: dict[str, str]
    charges: tuple[str, ...] = ()
    """A refund is negative."""


class CallView(Frozen):
    tool: str
    arguments: str
    returned: str


class Said(Frozen):
    by: str
    text: str
    # For basic mode, as with an offer.
    step: str | None = Field(None, exclude=True)
    is_a_card: bool = Field(False, exclude=True)
    choices: tuple[str, ...] = Field((), exclude=True)
    topic: str = Field("", exclude=True)
    phrase: str = Field("", exclude=True)


class Snapshot(Frozen):
    now: datetime
    """In the zone of wherever the user is."""
    weekday: str
    zone: str
    user: UserView
    plans: tuple[PlanView, ...] = ()
    last_quote: QuoteView | None = None
    last_ended: EndedView | None = None
    recent: tuple[Said, ...] = ()
    servers: dict[str, str] = {}
    """The user's outside tools, by server."""
    calls_made: tuple[CallView, ...] = ()
    left_out: dict[str, int] = {}
    """How many more of each kind `recall` would find."""


async def snapshot_of(work: UnitOfWork) -> Snapshot:
    state = work.state
    chat, session = state.chat, state.chat.session
    wanted = (*chat.recent, chat.focus.seq) if chat.focus else chat.recent
    entries = {entry.seq: entry for entry in await work.store.entries(wanted)}
    focus = message_in(entry for entry in entries.values() if chat.is_in_focus(entry.seq))
    in_focus = focus.step if focus else None
    now = work.now.astimezone(ZoneInfo(chat.local_zone)).replace(microsecond=0)
    payments = {
        domain: tuple(dict.fromkeys(it.label for one in work.deps.serving(domain) for it in one.payments(work.user)))
        for domain in work.deps.domains
    }
    inquiry, rules = session.inquiry, chat.profile.plain_rules(work.now)
    snapshot = Snapshot(
        now=now,
        weekday=f"{now:%A}",
        zone=chat.local_zone,
        user=UserView(
            details=str(session.person) if session.person else None,
            location=str(session.location) if session.location else None,
            places={name: str(place) for name, place in session.places.items()},
            pays_with={domain: labels for domain, labels in payments.items() if labels},
            remembered={key: str(memory.value) for key, memory in chat.profile.memories.items()},
            rules={rule.id: rule.text for rule in rules if not isinstance(rule, Instruction)},
            instructions={rule.id: rule.text for rule in rules if isinstance(rule, Instruction)},
            standing={it.id: f"{it.text}. {how_it_stands(state, it)}" for it in schedule.current(state)},
            others=_others(work),
            paid=_paid([it for step in state.open_steps() for it in step.purchase.charges]),
        ),
        plans=tuple(plan_view(work, plan, in_focus) for plan in state.plans.values() if plan.is_open),
        last_quote=QuoteView(domain=inquiry.domain, fields=_as_said(inquiry.given)) if inquiry else None,
        last_ended=await _last_ended(work, [entries[seq] for seq in chat.recent]),
        recent=tuple(_said(entries[seq]) for seq in chat.recent if seq != work.message),
    )
    return without_forgotten(work, snapshot)


def _others(work: UnitOfWork) -> tuple[str, ...]:
    chat = work.state.chat
    held = (it.value for step in work.state.open_steps() for it in step.request.values.values())
    people = (it for it in (*held, *chat.profile.people.values()) if isinstance(it, Person))
    own = name_of(chat.session.person or chat.profile.recall(DETAILS, Person) or Person())
    names = dict.fromkeys(name_of(it) for it in people if not chat.profile.has_forgotten(it))
    return tuple(name for name in names if name and name != own)


def without_forgotten(work: UnitOfWork, view: V) -> V:
    profile = work.state.chat.profile

    def struck(part: object) -> object:
        if isinstance(part, Frozen):
            return part.but(**{name: struck(value) for name, value in part})
        if isinstance(part, dict):
            return {key: struck(value) for key, value in part.items()}
        if isinstance(part, tuple):
            return tuple(map(struck, part))
        return profile.without_forgotten(part) if type(part) is str else part

    return cast(V, struck(view)) if profile.forgotten else view


def plan_view(work: UnitOfWork, plan: Plan, in_focus: str | None = None) -> PlanView:
    steps = tuple(step_view(work, step).but(in_focus=step.id == in_focus) for step in plan.steps.values())
    charges = [charge for step in plan.steps.values() for charge in step.purchase.charges]
    view = PlanView(id=plan.id, intent=plan.intent, notes=plan.notes, paid=_paid(charges), steps=steps)
    return without_forgotten(work, view)


def step_view(work: UnitOfWork, step: Step, *, all_options: bool = False, though_ended: bool = False) -> StepView:
    view = StepView(id=step.id, domain=step.domain, label=step.label, state=step.state.public)
    view = view.but(paid=_paid(step.purchase.charges, each=True))
    if step.ending and not though_ended:
        return view
    request, asks_at = step.request, step.deferral.wakes_at if step.deferral and not step.is_woken else None
    wanted = _as_said(request.amendment.given if request.amendment else {})
    fields = _as_said(request.given) | {name: f"{_text(it.value)} ({it.source})" for name, it in request.values.items()}
    left_out = step.purchase.offer.unmet if step.purchase.offer else {}
    fields |= {name: f"{fields[name]}, but left out of the booking" for name in left_out if name in fields}
    fields |= {f"{name} wanted": text for name, text in wanted.items()}
    fields |= {"max_price": str(request.budget)} if request.budget else {}
    fields |= {"repeat": step.draft.rule} if step.draft and step.draft.rule else {}
    fields |= {f"{name}_means": item.means for name, item in request.given.items() if item.means}
    view = view.but(
        fields=fields,
        follows={
            name: labels.of_link(item.tie, source.label)
            for name, item in request.given.items()
            if item.tie and (source := work.state.step(item.tie.step))
        },
        questions=tuple(
            QuestionView(field=q.field, type=q.type, text=q.text, choices=tuple(choice.label for choice in q.choices))
            for q in request.questions
        ),
        operations=operations_for(work, step),
        replaces=request.replaces if work.state.replaced_by(step) else None,
        occurrence_of=step.repeat,
        setback=step.search.setback,
        waits="for the user to agree to it" if step.awaits_users_word else _WAITS.get(step.state),
        provider=step.venue.provider if step.venue else None,
        asks_at=describe_time(asks_at, work.state.chat.local_zone) if asks_at else None,
    )
    shown = step.search.offers if all_options else step.search.offers[:OPTIONS_SHOWN]
    offers = [
        _against_the_calendar(step, step.search.operation, offer).but(number=number)
        for number, offer in enumerate(shown, start=1)
    ]
    if not all_options:
        offers = [offer.but(terms={}) if offer.summary else offer for offer in offers]
    if proposal := step.proposal:
        at_most, expired = str(proposal.ceiling or "unknown"), proposal.expires_at <= work.now
        offered = terms_view(step, proposal.operation, proposal.offer)
        offered = offered.but(price="none", terms=profile.by_id(proposal.edit)) if proposal.edit else offered
        card = CardView(operation=proposal.operation, offer=offered, at_most=at_most, expired=expired)
        view = view.but(card=card.but(caps=tuple(check.text for check in proposal.caps)))
    if booking := step.booking:
        details = {term.label: term.text for term in booking.details}
        taken = step.purchase.offer and offer_view(step.purchase.offer)
        if taken and details:  # the booking's own details are newer than what was offered
            taken = taken.but(summary="", terms={name: it for name, it in taken.terms.items() if name not in details})
        if taken and len(step.purchase.charges) > 1:  # its first price is no longer what it costs
            taken = taken.but(price=str(Sum.of(charge.amount for charge in step.purchase.charges)))
        booked = BookingView(reference=booking.reference, status=booking.summary, offer=taken, details=details)
        view = view.but(booking=booked)
    return without_forgotten(work, view.but(options=tuple(offers), more_options=len(step.search.offers) - len(offers)))


def _paid(charges: Sequence[Charge], *, each: bool = False) -> str | None:
    amounts, later = (
        [it.amount for it in charges],
        [it.due_later for it in charges if it.due_later and it.due_later.amount],
    )
    parts = f" (in turn: {', '.join(str(it or 'unknown') for it in amounts)})" if each and len(amounts) > 1 else ""
    return f"{Sum.of(amounts)}{parts}" + (f", and {Sum.of(later)} due later" if later else "") if charges else None


def offer_view(offer: Offer) -> OfferView:
    terms = {term.label: term.text for term in offer.terms + offer.notes}
    terms |= {"Cancellation": offer.cancellation} if offer.cancellation else {}
    terms |= {"Due later": str(offer.due_later)} if offer.due_later else {}
    terms |= {"Refund": str(offer.refund)} if offer.refund else {}
    view = OfferView(title=listed_as(offer), price=str(offer.price or "unknown"), summary=in_brief(offer), terms=terms)
    starts = offer.itinerary[0].local_start.time() if offer.itinerary else None
    return view.but(amount=offer.price.high.amount if offer.price else None, starts=starts)


def _against_the_calendar(step: Step, operation: str, offer: Offer) -> OfferView:
    clash = own_calendar.clash(step, operation, offer)
    return offer_view(offer).but(calendar=clash.text if clash else None)


def terms_view(step: Step, operation: str, offer: Offer) -> OfferView:
    """Show an offer for one of a step's operations. One to cancel also says what would be lost."""
    view = _against_the_calendar(step, operation, offer)
    if operation != CANCEL:
        return view
    return view.but(terms=view.terms | {row.label: row.text for row in prices.of_cancelling(step, offer)})


async def _last_ended(work: UnitOfWork, recent: Sequence[Entry]) -> EndedView | None:
    """Find the ended booking that "that one" may mean. It leaves with the talk of it, so it is no memory."""
    spoken_of = (entry.fact.message.step for entry in reversed(recent) if isinstance(entry.fact, facts.Sent))
    for step_id in dict.fromkeys(filter(None, spoken_of)):
        if (step := await work.any_step(step_id)).ending and step.booking:
            fields = {
                name: _text(it.value) for name, it in step.request.values.items() if it.source is not Source.DEFAULT
            }
            charges = tuple(str(charge.amount or "unknown") for charge in step.purchase.charges)
            return EndedView(domain=step.domain, state=step.state.public, fields=fields, charges=charges)
    return None


def operations_for(work: UnitOfWork, step: Step) -> tuple[str, ...]:
    if step.ending or step.attempt or step.purchase.users_word or step.request.goal is Goal.EDIT:
        return ()
    if step.is_from_elsewhere:
        return ()
    if step.booking is None:
        return (BOOK,)
    adapter = work.deps.adapter_at(step.venue)
    return tuple(name for name in adapter.mutations if name != BOOK) if adapter else ()


def _text(value: object) -> str:
    if isinstance(value, When) and value.arrive_by:
        return f"{value}, to arrive by {describe_time(value.arrive_by, value.zone)}"
    return str(value)


def _as_said(given: dict[str, Given]) -> dict[str, str]:
    texts = {name: it.words or ", ".join(it.parts.values()) or it.nickname or it.value for name, it in given.items()}
    return {name: str(text) for name, text in texts.items() if text}


def _said(entry: Entry) -> Said:
    match entry.fact:
        case facts.Sent(message=message) if message.kind in (Kind.PROPOSAL, Kind.RECEIPT):
            # Their terms are in the plans, so repeating them would only cost tokens. What led to them is not.
            text = lines(cut(message.body, _LONGEST_LINE), message.title)
            return Said(
                by="sayso", text=f"[{message.kind} for {message.step}] {text}", step=message.step, is_a_card=True
            )
        case facts.Sent(message=message):
            asked, choices = next(iter(message.fields), ANY_ANSWER), tuple(it.label for it in message.choices)
            text = cut(message.text, _LONGEST_LINE)
            return Said(by="sayso", text=text, choices=choices, topic=asked.topic, phrase=asked.phrase)
        case facts.Received(text=str(text)):
            return Said(by="user", text=cut(text, _LONGEST_LINE))
        case facts.FormSent():
            return Said(by="user", text="[filled in a form]")
        case facts.HostCalled(call=call):
            return Said(by="another assistant", text=f"[called {call.name[:60]}]")
        case facts.Received(pin=facts.Pin()):
            return Said(by="user", text="[shared a location]")
        case facts.Received(unreadable=str(what)):
            return Said(by="user", text=f"[sent {what}]")
    return Said(by="user", text="[pressed a button]")
