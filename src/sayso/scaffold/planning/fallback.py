"""When a provider cannot take a request, the same request goes to the next. It always ends in a card of its own."""

from sayso.core import entries as facts
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Goal
from sayso.kit import Failure, Payment
from sayso.scaffold.deps import Provider
from sayso.scaffold.planning import search
from sayso.scaffold.render import news
from sayso.scaffold.unit_of_work import UnitOfWork

_NO_SERVICE = {Failure.UNSERVED, Failure.UNAVAILABLE, Failure.OUTAGE, Failure.THROTTLED, Failure.SETUP}
_ANOTHER_MAY_DO = _NO_SERVICE | {Failure.PAYMENT}


async def turn_elsewhere(work: UnitOfWork, step: Step) -> bool:
    """Try other providers for a step with a setback, and say whether one took it. If none did, it has their reasons."""
    setback, failure = step.search.setback, step.search.failure
    if not (setback and failure and failure in _ANOTHER_MAY_DO and (providers := _others(work, step))):
        return False
    reasons = [] if failure is Failure.UNSERVED else [setback]
    # All that was asked for carries over, but for a way of paying, which belongs to one provider.
    given = {name: item for name, item in step.request.given.items() if not isinstance(item.value, Payment)}
    nearest = step  # it is left with the first provider that had a near miss, whose ways out then still work
    for provider in providers:
        wish = work.step(step.id).with_request(provider=provider.adapter.name, given=given, choice=None)
        await search.advance(work, wish, afresh=True, late_is_now=step.pressing)
        tried = work.step(step.id)
        if tried.search.setback is None or tried.search.failure is Failure.UNLINKED:
            diverted = facts.Diverted(step=step.id, reason=news.turned_to(provider, _untold(step, reasons)))
            await work.log_step(tried, *([diverted] if reasons else ()))
            return True
        if tried.search.failure is not Failure.UNSERVED:
            reasons.append(tried.search.setback)
        if tried.search.misses and not nearest.search.misses:
            nearest, failure = tried, Failure.UNAVAILABLE
    causes = " ".join(_untold(step, reasons or [setback]))
    set_back = step.set_back(BOOK, failure, causes).but(misses=nearest.search.misses)
    await work.log_step(work.step(step.id), nearest.as_revised(), set_back)
    return False


def _others(work: UnitOfWork, step: Step) -> list[Provider]:
    """List the providers to try: none in another mode, and none while anything of its kind may or may not be booked."""
    venue = step.venue
    if venue is None or venue.is_a_tool_server:
        return []
    if not step.unbooked or step.request.goal is Goal.QUOTE or work.state.unresolved_beside(step):
        return []
    return work.deps.alternatives_to(venue)


def _untold(step: Step, reasons: list[str]) -> list[str]:
    """Leave out the reasons that the step's own news will give."""
    return [reason for reason in reasons if not any(reason in item.detail for item in step.follow_up.news)]
