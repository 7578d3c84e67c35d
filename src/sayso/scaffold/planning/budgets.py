"""A request's budget, as it is given. `core/offers.py` orders and picks offers by it."""

from sayso.core import offers
from sayso.core.plans import Step
from sayso.kit import Money
from sayso.resolve import amounts
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork


def with_budget(work: UnitOfWork, step: Step, max_price: str | None) -> Step:
    """Give a step a new budget, or none for empty words. An offer that was picked and is now too dear is let go."""
    if max_price is None:
        return step
    step = step.with_request(budget=read_sum(work, "max_price", max_price) if max_price else None)
    if step.picked and step.request.choice != offers.CHEAPEST and offers.is_over_budget(step, step.picked):
        return step.with_request(choice=None)
    return step


def read_sum(work: UnitOfWork, name: str, words: str) -> Money:
    """Read the argument with this name as a sum, in the currency of wherever the user is unless it names one."""
    try:
        amount = amounts.read_amount(words, amounts.currency_in(work.state.chat.local_zone))
    except ValueError as error:
        raise ActionError(f"{name}: {error}") from None
    if amount.amount < 0:
        raise ActionError(f"{name} cannot be negative.")
    return amount
