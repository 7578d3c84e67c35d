"""An offer with the extras that were asked for. They can change which offer is the cheapest."""

from contextlib import suppress

from sayso.core import costs, offers
from sayso.core.plans import Step
from sayso.kit import Offer, ProviderError
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.unit_of_work import UnitOfWork

_MOST_RIVALS = 6


def are_wanted(work: UnitOfWork, step: Step) -> bool:
    return any(field.priced and name in step.request.given for name, field in work.deps.fields(step.domain).items())


async def priced(work: UnitOfWork, step: Step, offer: Offer) -> Offer:
    """Quote an offer with its extras. If the cheapest is wanted, also quote the others that could still beat it."""
    best = await operations.with_extras(work, step, offer)
    if step.request.choice != offers.CHEAPEST:
        return best
    alike = (it for it in step.search.offers if (it.needs, it.questions) == (offer.needs, offer.questions))
    rivals = [it for it in alike if it.key != offer.key and _is_cheaper(it, best)]
    for rival in sorted(rivals, key=lambda it: it.price.high.amount if it.price else 0)[:_MOST_RIVALS]:
        if _is_cheaper(rival, best):
            with suppress(ProviderError):
                quoted = await operations.with_extras(work, step, rival)
                best = quoted if _is_cheaper(quoted, best) and quoted.unmet.keys() <= best.unmet.keys() else best
    return best


def _is_cheaper(one: Offer, other: Offer) -> bool:
    ours, theirs = costs.all_in(one).money, costs.all_in(other).money
    return ours is not None and theirs is not None and ours != theirs and ours.within(theirs)
