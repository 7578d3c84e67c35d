"""When a provider cannot take a request, the same request goes to the next. It always ends in a card of its own."""

from sayso.core import entries as facts
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Goal
from sayso.kit import Failure, Payment
from sayso.scaffold.deps import Provider
from sayso.scaffold.planning import search, transitions
from sayso.scaffold.unit_of_work import UnitOfWork

_ANOTHER_MAY_DO = (
    Failure.UNSERVED,
    Failure.UNAVAILABLE,
    Failure.OUTAGE,
    Failure.THROTTLED,
    Failure.SETUP,
    Failure.PAYMENT,
)


def _others(work: UnitOfWork, step: Step) -> list[Provider]:
    """None across modes, and none while anything of its kind may or may not be booked."""
    venue = step.venue
    if venue is None or not step.unbooked or step.request.goal is Goal.QUOTE or work.state.unresolved_beside(step):
        return []
    return [it for it in work.deps.serving(step.domain) if it.venue != venue and it.venue.mode is venue.mode]


async def turn_elsewhere(work: UnitOfWork, step: Step) -> bool:
    """For a step with a setback. If no other provider can do better, it is left with each one's reason."""
    if not (
        step.search.setback
        and step.search.failure
        and step.search.failure in _ANOTHER_MAY_DO
        and (providers := _others(work, step))
    ):
        return False
    reasons = [step.search.setback] * (step.search.failure is not Failure.UNSERVED)
    # All that was asked for carries over, but for a way of paying, which belongs to one provider.
    given = {name: item for name, item in step.request.given.items() if not isinstance(item.value, Payment)}
    for provider in providers:
        wish = work.step(step.id).with_request(provider=provider.adapter.name, given=given, choice=None)
        await search.pursue(work, wish, afresh=True, late_is_now=step.pressing)
        tried = work.step(step.id)
        if tried.search.setback is None or tried.search.failure is Failure.UNLINKED:
            told = (reason for reason in reasons if not any(reason in it.detail for it in step.follow_up.news))
            turning = " ".join(
                (
                    *told,
                    "Here is another way."
                    if provider.adapter.hand_off
                    else f"So I've turned to {provider.adapter.title}.",
                )
            )
            with work.edit_step(tried) as tx:
                if reasons:
                    tx.append(facts.Diverted(step=step.id, reason=turning))
            return True
        reasons += [tried.search.setback] * (tried.search.failure is not Failure.UNSERVED)
    with work.edit_step(work.step(step.id)) as tx:
        tx.append(transitions.as_revised(step))
        causes = " ".join(
            reason
            for reason in reasons or [step.search.setback]
            if not any(reason in it.detail for it in step.follow_up.news)
        )
        tx.append(transitions.setback(step, BOOK, step.search.failure, causes))
    return False
