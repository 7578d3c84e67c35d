"""The money in an offer: as the rows of a card, in a list, and on the button that confirms it."""

from collections.abc import Iterator

from sayso.core import costs
from sayso.core.itinerary import is_a_slot
from sayso.core.message_parts import Row, Section
from sayso.core.offers import is_over_budget
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, CANCEL, Proposal
from sayso.kit import Money, Offer
from sayso.scaffold.deps import Deps

PRICE = "Price"
LOST = "You lose"


def price_of(offer: Offer) -> str:
    return str(offer.price) if offer.price else "unknown"


def rows(deps: Deps, step: Step, proposal: Proposal, offer: Offer, charged: Money | None = None) -> Iterator[Row]:
    """Yield the price lines, the total first. The step is as it was before the offer was taken."""
    if proposal.operation == CANCEL:
        yield from of_cancelling(step, offer)
        return
    price = _line(PRICE, charged or price_of(offer), charged or costs.highest_price(offer))
    if step.proposal and proposal.ceiling != costs.highest_price(offer):
        price = price.but(note=f"at most {proposal.ceiling} if it moves as you confirm")
    elif proposal.operation != BOOK and not _is_free(offer):
        price = price.but(note="on top of what you have paid")
    if _has_more_due(offer):
        yield _total("Total", costs.all_in(offer))
        yield price.but(text=f"{price.text}, paid now")
    elif not (offer.refund and _is_free(offer)):
        yield price.but(section=Section.TOTAL)
    yield from _parts_of_the_price(deps, step, offer)
    if due := offer.due_later:
        yield _line(f"Due {_later(deps, step)}", due, None if due == "unknown" else due)
    if offer.refund:
        yield _line("Refund", offer.refund, offer.refund.amount)


def _parts_of_the_price(deps: Deps, step: Step, offer: Offer) -> Iterator[Row]:
    """Yield a line for each extra, after one for the rest of the price, so that they add up."""
    if offer.extras and offer.price and (extras := costs.Sum.of(it.price for it in offer.extras).money):
        rest = offer.price.high.but(amount=offer.price.high.amount - extras.amount)
        yield _line(deps.domains[step.domain].option.capitalize() + " alone", rest, rest)
    for extra in offer.extras:
        yield _line(extra.label, extra.price if extra.price.amount else "free", extra.price).but(note=extra.text)


def of_replacing(old: Step | None) -> Iterator[Row]:
    """Set off what is lost on the booking that a new one replaces, where cancelling that gives nothing back."""
    if old and old.purchase.offer and old.purchase.offer.refundable is False and (paid := costs.of_steps([old]).paid):
        yield Row(
            label="You also lose", text=str(paid), note="paid for the one that this replaces", section=Section.CAUTION
        )


def budget_rows(step: Step, proposal: Proposal) -> Iterator[Row]:
    if (budget := step.request.budget) is None or proposal.operation != BOOK:
        return
    total, text = costs.all_in(proposal.offer), f"{budget}, all in"
    if is_over_budget(step, proposal.offer):
        over = budget.but(
            amount=sum(it.amount for it in total.amounts if it.currency == budget.currency) - budget.amount
        )
        yield Row(label="Over your budget", text=f"by {over}", note=f"you said {text}", section=Section.CAUTION)
    elif total.money and total.money.within(budget):
        yield Row(label="Your budget", text=text, note="this is within it")
    else:
        cause = "part of the total is unknown" if total.has_unknown else "the price is in another currency"
        yield Row(label="Your budget", text=text, note=f"not checked, as {cause}", section=Section.CAUTION)


def in_a_list(deps: Deps, step: Step, offer: Offer) -> tuple[str, str]:
    """Return an option's all-in cost, and a note on it."""
    if offer.price is None:
        return "price unknown", ""
    if isinstance(offer.due_later, Money) and _has_more_due(offer):
        return str(costs.all_in(offer)), f"with {offer.due_later} due {_later(deps, step)}"
    if offer.due_later == "unknown":
        return str(offer.price), f"plus an unknown sum {_later(deps, step)}"
    if _is_free(offer):
        if offer.refund and offer.refund.amount:
            return f"{offer.refund.amount} back", "" if offer.refund.cash else "not in cash"
        return "nothing to pay now", ""
    return f"+{offer.price}" if step.booking else str(offer.price), ""


def order(step: Step, proposal: Proposal) -> str:
    """Word the button that confirms a card. One that cancels names what is lost."""
    offer, verb = proposal.offer, proposal.operation.capitalize()
    if proposal.operation == CANCEL:
        if _may_be_free_to_cancel(offer):
            return f"Cancel the {step.noun} (fee unknown)"
        lost = costs.if_cancelled([(step, offer)]).lost
        return f"Cancel the {step.noun} and lose {lost}" if lost else f"Cancel the {step.noun}"
    if _has_more_due(offer) and offer.price:
        return (
            f"{verb} for {offer.price} now"
            if offer.due_later == "unknown"
            else f"{verb} for {costs.all_in(offer)} in all"
        )
    if _is_free(offer) and (offer.refund or is_a_slot(offer)):
        return f"{verb} it"  # "free" would hide the refund, or what is paid there
    if offer.price is None:
        return f"{verb} at an unknown price"
    return f"{verb} for free" if _is_free(offer) else f"{verb} for {offer.price}"


def of_cancelling(step: Step, offer: Offer) -> Iterator[Row]:
    """Count from all that was paid, changes too, so that paid, refunded and lost add up."""
    if _may_be_free_to_cancel(offer):
        yield _line("Fee", "unknown", None).but(note="they don't say whether there is one")
        return
    lost = _total(LOST, costs.if_cancelled([(step, offer)]).lost)
    for_changes = costs.Sum.of(it.amount for it in step.purchase.charges[1:] if it.amount and it.amount.amount > 0)
    has_paid_fees = offer.refund and for_changes and lost.amount and lost.amount.amount
    yield lost.but(note="counting any fee already paid for a change") if has_paid_fees else lost
    if offer.refund:
        paid = costs.Sum.of(charge.amount for charge in step.purchase.charges)
        yield _line("You paid", paid, paid.money).but(note=f"with {for_changes} for changes" if for_changes else "")
        yield _line("Refund", offer.refund, offer.refund.amount)
    if not (offer.refund and _is_free(offer)):
        yield _line("Fee", price_of(offer), costs.highest_price(offer))


def _may_be_free_to_cancel(offer: Offer) -> bool:
    """Say whether nothing was paid ahead and no fee is known, so that there is no loss to speak of."""
    return offer.refund is None and offer.price is None


def _line(label: str, shown: object, amount: Money | None) -> Row:
    return Row(label=label, text=str(shown), amount=amount, section=Section.PRICE)


def _total(label: str, total: costs.Sum) -> Row:
    return _line(label, total, total.money).but(section=Section.TOTAL)


def _has_more_due(offer: Offer) -> bool:
    return offer.due_later == "unknown" or (isinstance(offer.due_later, Money) and bool(offer.due_later.amount))


def _later(deps: Deps, step: Step) -> str:
    return deps.domains[step.domain].later if step.domain in deps.domains else "later"


def _is_free(offer: Offer) -> bool:
    return offer.price is not None and not offer.price.high.amount
