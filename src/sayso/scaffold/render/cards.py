"""Cards and receipts, drawn from the stored proposal and the provider's logged answer. No model has a hand in them."""

from collections.abc import Iterator
from datetime import datetime

from sayso.core import itinerary, step_links
from sayso.core.charges import is_direct
from sayso.core.messages import Action, Card, Confirm, Decline, Kind, Message, Row
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, CANCEL, CHANGE, Claim, Proposal
from sayso.core.request import Origin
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
from sayso.scaffold.render import changes, labels, value_rows
from sayso.scaffold.render.providers import title_of

_OUTCOMES: dict[Stage | None, str] = {Stage.REQUESTED: "Requested", Stage.CANCELLED: "Cancelled"}
_PRICE = "Price"
_RULES_SET_ASIDE = Row(label="Your rules", text="Preferences are set aside for this one")


def card(deps: Deps, state: UserState, step: Step, proposal: Proposal) -> Message:
    offer, verb, now = proposal.offer, proposal.operation.capitalize(), deps.clock()
    unresolved = state.unresolved_beside(step)
    despite = tuple(other.id for other in unresolved)
    confirm = Confirm(
        step=step.id, proposal=proposal.id, operation=proposal.operation, digest=proposal.digest, despite=despite
    )
    decline, order = Decline(step=step.id, proposal=proposal.id), verb + _for_how_much(offer)
    rows = [
        *([Row(label="Booking", text=proposal.reference)] if proposal.reference else ()),
        *changes.beside_the_booking(deps, state, step, proposal),
        *_offer_rows(deps, proposal, offer, _price_and_ceiling(proposal)),
        *rows_of(offer.notes),
        *_tie_rows(deps, state, step, proposal),
        *(Row(label="Your rule", text=rule) for rule in proposal.rules),
        *([_RULES_SET_ASIDE] if step.request.ignore_rules else ()),
        *(Row(label=_cap_label(check), text=check.text) for check in proposal.caps),
        Row(label="Expires", text=_expiry(proposal.expires_at, now, state.chat.local_zone)),
    ]
    footer = [
        f"I don't yet know {'whether' if other.attempt else 'how'} your {other.label}"
        f" {'went through' if other.attempt else 'stands'}, so this could be a second one."
        for other in unresolved
    ]
    footer += _cautions(deps, state, step, proposal)
    asked_for = step.request.amendment.given if step.request.amendment else step.request.given
    if proposal.operation != CANCEL and any(given.origin is Origin.HOST for given in asked_for.values()):
        footer.append(
            "The values marked as assumed are your assistant's. I haven't seen your own words, so check them."
        )
    footer.append(f"{'Nothing is booked' if proposal.operation == BOOK else 'Your booking stands'} until you confirm.")
    if unresolved or proposal.over_cap:
        footer.append("For this card, only its button counts: typing yes won't.")
    if proposal.venue.mode is Mode.SANDBOX:
        footer.append("This is the sandbox: nothing real is booked or charged.")
    return Message(
        kind=Kind.PROPOSAL,
        title=f"{verb} this {step.domain} with {offer.seller or step.seller or title_of(deps, proposal.venue)}?",
        mode=proposal.venue.mode,
        rows=tuple(rows),
        footer="\n".join(footer),
        card=Card(
            provider=proposal.venue.provider,
            operation=proposal.operation,
            price=offer.price.high if offer.price else None,
            ceiling=proposal.ceiling,
            press_only=bool(unresolved) or proposal.over_cap,
            over_cap=proposal.over_cap,
        ),
        actions=(
            Action(label=f"Go over my cap: {order}" if proposal.over_cap else order, command=confirm),
            Action(label="Keep it" if proposal.reference else "No", command=decline),
        ),
    )


def as_returned(card: Message) -> Message:
    """Mark a card as shown again, when only an outright yes or its button will confirm it."""
    confirm, *others = card.actions
    return card.but(actions=(confirm.but(command=confirm.command.but(returned=True)), *others))


def receipt(deps: Deps, step: Step, claim: Claim, booking: Booking) -> Message:
    proposal = claim.proposal
    outcome = _OUTCOMES.get(booking.stage) or f"{proposal.operation.capitalize().removesuffix('e')}ed"
    rows = [Row(label="Reference", text=booking.reference)]
    if proposal.operation != CANCEL:
        rows += map(value_rows.unmarked, value_rows.of_proposal(deps, step, proposal, claim.at))
    rows += _offer_rows(deps, proposal, claim.offer, str(booking.charged or price_of(claim.offer)))
    rows += rows_of(booking.details if proposal.operation != CANCEL else ())
    return Message(
        kind=Kind.RECEIPT,
        title=f"{outcome}: {step.label}" + ("" if step.seller else f", with {title_of(deps, proposal.venue)}"),
        mode=proposal.venue.mode,
        rows=tuple({row.label: row for row in rows}.values()),  # the booking's word on a term replaces the offer's
        footer=booking.summary,
    )


def what_changed(deps: Deps, step: Step, old: Proposal, new: Proposal) -> str:
    """Say how a card differs from the one that it replaces."""
    before, after = (_binding_terms(deps, step, proposal) for proposal in (old, new))
    changed = [label for label in before | after if before.get(label) != after.get(label)]
    said = [_change(label, before.get(label), after.get(label)) for label in changed]
    if set(changed) <= {_PRICE} and not old.has_itinerary(new.offer.itinerary):  # or a row has said what moved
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
    return f"{label}{was} is now {(new or 'not stated').removesuffix('.')}."


def price_of(offer: Offer) -> str:
    return str(offer.price) if offer.price else "unknown"


def rows_of(terms: tuple[Term, ...]) -> Iterator[Row]:
    return (Row(label=term.label, text=term.text) for term in terms)


def _tie_rows(deps: Deps, state: UserState, step: Step, proposal: Proposal) -> Iterator[Row]:
    for name, given in step.request.given.items() if proposal.operation == BOOK else ():
        if given.tie and (source := state.step(given.tie.step)) and not step_links.is_a_place(given.tie):
            what = "Arrive by" if given.means == "arrival" else deps.fields(step.domain)[name].label
            yield Row(label=f"{what} is", text=labels.of_link(given.tie, source.label))


def _cautions(deps: Deps, state: UserState, step: Step, proposal: Proposal) -> Iterator[str]:
    """Warn of anything else that the user has at that time."""
    if proposal.operation not in (BOOK, CHANGE):
        return
    occasions = itinerary.of_offer(proposal.offer, proposal.values, deps.clock())
    occupying = {name for name, domain in deps.domains.items() if domain.occupies}
    for other in state.open_steps():
        if other.id not in (step.id, step.request.replaces) and itinerary.overlap(itinerary.of_step(other), occasions):
            if other.domain == step.domain:
                yield f"Is this a duplicate? You already have your {other.label} at that time."
            elif {other.domain, step.domain} <= occupying:
                yield f"This clashes with your {other.label}."


def _offer_rows(deps: Deps, proposal: Proposal, offer: Offer, price: str) -> Iterator[Row]:
    """Yield the binding terms, with the money last."""
    cancelling, domain = proposal.operation == CANCEL, deps.domains.get(proposal.venue.domain)
    yield from rows_of(offer.terms)
    if not (offer.refund and _is_free(offer)):
        yield Row(label="Fee" if cancelling else _PRICE, text=f"{price}, paid now" if offer.due_later else price)
    if offer.due_later:
        yield Row(label=f"Due {domain.later if domain else 'later'}", text=str(offer.due_later))
    if proposal.operation == BOOK and is_direct(proposal.values):
        yield Row(label="Paid by", text=f"You, directly to {offer.seller or title_of(deps, proposal.venue)}")
    if offer.refund:
        yield Row(label="Refund", text=str(offer.refund))
    if proposal.operation == BOOK or offer.cancellation:
        yield Row(label="Cancellation", text=offer.cancellation or "unknown")


def _binding_terms(deps: Deps, step: Step, proposal: Proposal) -> dict[str, str]:
    offer, provider = proposal.offer, f"{title_of(deps, proposal.venue)} ({proposal.venue.mode})"
    rows = [*value_rows.of_proposal(deps, step, proposal, proposal.expires_at)]
    rows += _offer_rows(deps, proposal, offer, price_of(offer))
    return {"The provider": provider} | {row.label: row.text for row in rows}


def _cap_label(check: CapCheck) -> str:
    return "Limit" if check.hard else "OVER YOUR CAP" if check.over else "Your cap"


def _price_and_ceiling(proposal: Proposal) -> str:
    price, ceiling = proposal.offer.price, proposal.ceiling
    if price and ceiling and ceiling != price.high:
        return f"{price} (at most {ceiling} if it moves as you confirm)"
    return price_of(proposal.offer)


def _for_how_much(offer: Offer) -> str:
    if _is_free(offer) and (offer.refund or offer.due_later or (offer.seller and offer.itinerary)):
        return " it"  # "free" would hide the refund, or what is paid there
    if offer.price is None:
        return " at an unknown price"
    return " for free" if _is_free(offer) else f" for {offer.price}"


def _is_free(offer: Offer) -> bool:
    return offer.price is not None and not offer.price.high.amount


def _expiry(expires_at: datetime, now: datetime, zone: str) -> str:
    seconds = max(round((expires_at - now).total_seconds()), 0)
    return f"{describe_time(expires_at, zone)} (in {f'{round(seconds / 60)} min' if seconds > 90 else f'{seconds} s'})"
