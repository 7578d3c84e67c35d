"""Cards and receipts, drawn from the stored proposal and the provider's logged answer. No model has a hand in them."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from sayso.core import costs, itinerary, step_links
from sayso.core.charges import came_to_nothing, is_direct
from sayso.core.message_parts import MONEY, Card, Row, Section
from sayso.core.messages import Action, Confirm, Decline, Kind, Message, plan_of
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, CANCEL, CHANGE, Claim, Proposal
from sayso.core.request import Origin, Source
from sayso.core.spending import CapCheck
from sayso.core.state import UserState
from sayso.kit import (
    Booking,
    Mode,
    Occasion,
    Offer,
    Stage,
    Term,
    describe_time,
)
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import changes, details, labels, outside, own_calendar, prices, trips, value_rows
from sayso.scaffold.render.providers import title_of
from sayso.scaffold.render.text import CardWording, lines

_OUTCOMES: dict[Stage | None, str] = {Stage.REQUESTED: "Requested", Stage.CANCELLED: "Cancelled"}
_RULES_SET_ASIDE = Row(label="Your rules", text="Preferences are set aside for this one")


def card(deps: Deps, state: UserState, step: Step, proposal: Proposal) -> Message:
    offer, unresolved = proposal.offer, state.unresolved_beside(step)
    despite, press_only = tuple(other.id for other in unresolved), bool(unresolved) or proposal.over_cap
    confirm = Confirm(
        step=step.id, proposal=proposal.id, operation=proposal.operation, digest=proposal.digest, despite=despite
    )
    title, order, terms, promises = (
        outside.wording(step, offer) if step.is_a_tool_call else _wording(deps, state, step, proposal)
    )
    warnings = [
        f"I don't yet know {'whether' if other.attempt else 'how'} your {other.label}"
        f" {'went through' if other.attempt else 'stands'}, so this could be a second one."
        for other in unresolved
    ]
    warnings += details.of_words_left_out(state, step, proposal, terms)
    return Message(
        kind=Kind.PROPOSAL,
        title=title,
        mode=proposal.venue.mode,
        rows=_by_weight((*terms, *_common_rows(deps, state, step, proposal))),
        warnings=(*warnings, *_cautions(deps, state, step, proposal)),
        footer=lines(*promises, *_footer(proposal, press_only=press_only)),
        card=Card(
            provider=proposal.venue.provider,
            operation=proposal.operation,
            price=costs.highest_price(offer),
            ceiling=proposal.ceiling,
            total=costs.all_in(offer).money,
            press_only=press_only,
            over_cap=proposal.over_cap,
        ),
        actions=(
            Action(label=f"Go over my cap: {order}" if proposal.over_cap else order, command=confirm),
            Action(
                label="Keep it" if proposal.reference else "No", command=Decline(step=step.id, proposal=proposal.id)
            ),
        ),
    )


def _wording(deps: Deps, state: UserState, step: Step, proposal: Proposal) -> CardWording:
    offer = proposal.offer
    seller = offer.seller or step.seller or title_of(deps, proposal.venue)
    return CardWording(
        title=f"{proposal.operation.capitalize()} this {step.noun} with {seller}?",
        order=prices.order(step, proposal),
        terms=(
            *changes.terms_beside_the_booking(state, step, _term_rows(deps, proposal, offer)),
            *changes.beside_the_booking(deps, state, step, proposal),
            *prices.rows(deps, step, proposal, offer),
        ),
        promises=tuple(_promises(step, proposal)),
    )


def _common_rows(deps: Deps, state: UserState, step: Step, proposal: Proposal) -> Iterator[Row]:
    offer = proposal.offer
    yield from prices.of_replacing(state.replaced_by(step) if step.unbooked else None)
    yield from prices.budget_rows(step, proposal)
    if proposal.reference:
        yield reference_row(proposal.reference).but(label="Booking", section=Section.TERMS)
    for check in proposal.caps:
        yield Row(label=_cap_label(check), text=check.text, section=Section.CAUTION if check.over else Section.TERMS)
    small_print = [*_tie_rows(deps, state, step, proposal), *own_calendar.rows(step, proposal), *rows_of(offer.notes)]
    small_print += (Row(label="Your rule", text=rule) for rule in proposal.rules)
    small_print += [_RULES_SET_ASIDE] if step.request.ignore_rules else []
    small_print.append(Row(label="Expires", text=_expiry(proposal.expires_at, deps.clock(), state.chat.local_zone)))
    yield from (row.but(section=Section.SMALL_PRINT) for row in small_print)


def _promises(step: Step, proposal: Proposal) -> Iterator[str]:
    asked_for = step.request.amendment.given if step.request.amendment else step.request.given
    if proposal.operation != CANCEL and any(given.origin is Origin.HOST for given in asked_for.values()):
        yield "The values marked as assumed are your assistant's. I haven't seen your own words, so check them."
    yield f"{'Nothing is booked' if proposal.operation == BOOK else 'Your booking stands'} until you confirm."


def _footer(proposal: Proposal, *, press_only: bool) -> Iterator[str]:
    if press_only:
        yield "For this card, only its button counts: typing yes won't."
    if proposal.venue.mode is Mode.SANDBOX:
        yield "This is the sandbox: nothing real is booked or charged."


def _by_weight(rows: Iterable[Row]) -> tuple[Row, ...]:
    """Sort rows by section. Among the terms, what was assumed comes first."""

    def weight(row: Row) -> tuple[int, bool]:
        return list(Section).index(row.section), row.section is Section.TERMS and row.source is not Source.ASSUMED

    return tuple(sorted(rows, key=weight))


def as_returned(card: Message) -> Message:
    """Mark a card as shown again, when only an outright yes or its button will confirm it."""
    confirm, *others = card.actions
    return card.but(actions=(confirm.but(command=confirm.command.but(returned=True)), *others))


def receipt(deps: Deps, before: Step, step: Step, claim: Claim, booking: Booking) -> Message:
    """Draw the receipt for a write, given its step as it was while the write was under way, and as it now is."""
    if step.is_a_tool_call:
        return outside.receipt(step, claim.offer, booking)
    proposal = claim.proposal
    outcome = _OUTCOMES.get(booking.stage) or f"{proposal.operation.capitalize().removesuffix('e')}ed"
    unclaimed = before.with_purchase(charges=came_to_nothing(before.purchase.charges, claim))
    rows = [reference_row(booking.reference), *prices.rows(deps, unclaimed, proposal, claim.offer, booking.charged)]
    if proposal.operation != CANCEL:
        rows += map(value_rows.unmarked, value_rows.of_proposal(deps, step, proposal, claim.at))
    rows += _term_rows(deps, proposal, claim.offer)
    reported = {term.label: term.text for term in booking.details if proposal.operation != CANCEL}
    rows = [_as_reported(row, reported) for row in rows]
    shown = {row.label for row in rows if row.section not in MONEY}
    rows += (Row(label=label, text=text) for label, text in reported.items() if label not in shown)
    return Message(
        kind=Kind.RECEIPT,
        title=f"{outcome}: {step.label}" + ("" if step.seller else f", with {title_of(deps, proposal.venue)}"),
        mode=proposal.venue.mode,
        rows=_by_weight(rows),
        footer=booking.summary,
    )


def _as_reported(row: Row, reported: Mapping[str, str]) -> Row:
    """Put the booking's word on a term in place of the offer's. Once it is booked, nothing needs setting off."""
    row = row.but(section=Section.TERMS) if row.section is Section.CAUTION else row
    row = row.but(label="You lost") if row.label == prices.LOST else row
    return row if row.section in MONEY else row.but(text=reported.get(row.label, row.text))


def reference_row(reference: str) -> Row:
    return Row(label="Reference", text=reference, section=Section.LEAD, is_reference=True)


def what_changed(deps: Deps, step: Step, old: Proposal, new: Proposal) -> str:
    """Say how a card differs from the one that it replaces."""
    before, after = (_binding_terms(deps, step, proposal) for proposal in (old, new))
    changed = [label for label in before | after if before.get(label) != after.get(label)]
    said = [_change(label, before.get(label), after.get(label)) for label in changed]
    may_say_what_moved = not set(changed) <= {prices.PRICE, "Total"}
    if not (may_say_what_moved or old.has_itinerary(new.offer.itinerary)):
        said.append(_change("The itinerary", *(_in_words(it.offer.itinerary) for it in (old, new))))
    return "\n".join(said) or "The terms are the same as before."


def _in_words(occasions: tuple[Occasion, ...]) -> str:
    legs = []
    for it in occasions:
        times = f"{describe_time(it.starts_at, it.zone)} to {describe_time(it.ends_at, it.end_zone or it.zone)}"
        places = " to ".join(dict.fromkeys(str(place) for place in (it.origin, it.destination) if place))
        legs.append(f"{times} ({places})" if places else times)
    return "; ".join(legs)


def _change(label: str, old: str | None, new: str | None) -> str:
    was = f" was {old.removesuffix('.')}, and" if old else ""
    subject = f'The answer to "{label}"' if label.endswith("?") else f"{label}: it"
    return f"{subject}{was} is now {(new or 'not stated').removesuffix('.')}."


def rows_of(terms: tuple[Term, ...]) -> Iterator[Row]:
    return (Row(label=term.label, text=term.text) for term in terms)


def _tie_rows(deps: Deps, state: UserState, step: Step, proposal: Proposal) -> Iterator[Row]:
    for name, given in step.request.given.items() if proposal.operation == BOOK else ():
        if given.tie and (source := state.step(given.tie.step)) and not step_links.is_a_place(given.tie):
            what = "Arrive by" if given.means == "arrival" else deps.fields(step.domain)[name].label
            yield Row(label=f"{what} is", text=labels.of_link(given.tie, source.label))


def _cautions(deps: Deps, state: UserState, step: Step, proposal: Proposal) -> Iterator[str]:
    """Warn that a cancellation is final, or that a booking does not fit with the user's others."""
    if proposal.operation == CANCEL:
        yield "Cancelling can't be undone."
    if proposal.operation not in (BOOK, CHANGE):
        return
    yield from trips.cautions(state, step, proposal)
    yield from own_calendar.warnings(step, proposal)
    occasions = itinerary.of_offer(proposal.offer, proposal.values, deps.clock())
    occupying = {name for name, domain in deps.domains.items() if domain.occupies}
    trip = (it for it in state.open_steps() if it.unbooked and plan_of(it.id) == plan_of(step.id))
    moving = {step.id, step.request.replaces, *(it.request.replaces for it in trip)}
    for other in state.open_steps():
        if other.id not in moving and itinerary.overlap(itinerary.of_step(other), occasions):
            if other.domain == step.domain:
                yield f"Is this a duplicate? You already have your {other.label} at that time."
            elif {other.domain, step.domain} <= occupying:
                yield f"This clashes with your {other.label}."


def _term_rows(deps: Deps, proposal: Proposal, offer: Offer) -> Iterator[Row]:
    """Yield the binding terms that are not money."""
    yield from rows_of(offer.terms)
    if proposal.operation == BOOK and is_direct(proposal.values):
        yield Row(label="Paid by", text=f"You, directly to {offer.seller or title_of(deps, proposal.venue)}")
    if proposal.operation == BOOK or offer.cancellation:
        section = Section.CAUTION if offer.refundable is False else Section.TERMS
        yield Row(label="Cancellation", text=offer.cancellation or "unknown", section=section)


def _binding_terms(deps: Deps, step: Step, proposal: Proposal) -> dict[str, str]:
    offer, provider = proposal.offer, f"{title_of(deps, proposal.venue)} ({proposal.venue.mode})"
    rows = [*value_rows.of_proposal(deps, step, proposal, proposal.expires_at), *_term_rows(deps, proposal, offer)]
    # What is lost follows from the other price lines, so it is no further change.
    rows += (row for row in prices.rows(deps, step, proposal, offer) if row.label != prices.LOST)
    extras = {extra.label: f"{extra.text}, for {extra.price}" for extra in offer.extras}
    return {"The provider": provider} | dict(_as_a_term(row) for row in rows if not row.leg) | extras


def _as_a_term(row: Row) -> tuple[str, str]:
    """Return a row's label and text. That a value is left out goes in the text, so both cards have the one label."""
    label = row.label.removesuffix(details.LEFT_OUT)
    return label, row.text if label == row.label else f"{row.text} (left out of the booking)"


def _cap_label(check: CapCheck) -> str:
    return "Limit" if check.hard else "OVER YOUR CAP" if check.over else "Your cap"


def _expiry(expires_at: datetime, now: datetime, zone: str) -> str:
    seconds = max(round((expires_at - now).total_seconds()), 0)
    return f"{describe_time(expires_at, zone)} (in {f'{round(seconds / 60)} min' if seconds > 90 else f'{seconds} s'})"
