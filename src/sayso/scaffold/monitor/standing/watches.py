"""A watch's search, and the step that it opens for a find."""

from datetime import datetime

from sayso.core import entries as facts
from sayso.core import itinerary, offers
from sayso.core.lifecycle import BOOKED
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Given, Source, times_in
from sayso.core.standing_requests import matching, schedule
from sayso.core.standing_requests.kinds import Watch
from sayso.kit import Failure, Offer, Pace, ProviderError
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.deps import Provider
from sayso.scaffold.monitor.standing import firing
from sayso.scaffold.planning import revisions, transitions
from sayso.scaffold.planning.standing.drafts import request_of
from sayso.scaffold.render.providers import blame
from sayso.scaffold.render.standing import news
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

_LOOKS_IN_THE_TIME_LEFT = 24
_FAILURES_WORTH_TELLING = 3


async def look(work: UnitOfWork, watch: Watch) -> Failure | None:
    """Search once, and return why that failed, if it did."""
    name = schedule.provider_to_watch(watch, work.known.chat.progress[watch.id])
    provider = next((it for it in work.deps.serving(watch.domain) if it.adapter.name == name), None)
    if provider is None:
        await work.edit(_turn_elsewhere, watch, name, news.no_provider(watch.domain))
        return None
    found: tuple[Offer, ...] = ()
    try:
        found = (await operations.look(work, provider, watch)).items if work.now < watch.until else ()
    except ProviderError as error:
        if error.failure is Failure.UNSERVED:
            await work.edit(_turn_elsewhere, watch, name, f"{error.words}.")
            return None
        if error.failure is not Failure.UNAVAILABLE:
            await work.edit(_log_failure, watch, provider, error)
            return error.failure
    await work.edit(_log_look, watch, provider, found)
    return None


def _is_current(tx: Transaction, watch: Watch) -> bool:
    return watch in schedule.current(tx.state)


def _next_look(watch: Watch, pace: Pace, now: datetime) -> datetime:
    return now + max(min((watch.useful_until - now) / _LOOKS_IN_THE_TIME_LEFT, pace.slowest), pace.fastest)


def _turn_elsewhere(work: UnitOfWork, tx: Transaction, watch: Watch, provider: str, cause: str) -> None:
    if _is_current(tx, watch) and provider == watch.providers[-1]:
        firing.end(work, tx, watch, news.cannot_run(watch, cause))
    elif _is_current(tx, watch):
        tx.append(facts.Looked(request=watch.id, next_at=tx.now, unserved_by=provider))


def _log_failure(work: UnitOfWork, tx: Transaction, watch: Watch, provider: Provider, error: ProviderError) -> None:
    if not _is_current(tx, watch):
        return
    tx.append(facts.Looked(request=watch.id, next_at=_next_look(watch, provider.pace, tx.now), error=str(error)))
    if tx.state.chat.progress[watch.id].failures == _FAILURES_WORTH_TELLING:
        firing.tell(work, tx, news.cannot_look(watch, blame(work.deps, provider.venue, error.words)))


def _log_look(work: UnitOfWork, tx: Transaction, watch: Watch, provider: Provider, found: tuple[Offer, ...]) -> None:
    if not _is_current(tx, watch):
        return
    tx.append(facts.Looked(request=watch.id, next_at=_next_look(watch, provider.pace, tx.now)))
    if currency := matching.other_currency(watch, found):
        firing.end(work, tx, watch, news.cannot_run(watch, news.other_currency(watch, currency)))
        return
    progress, request = tx.state.chat.progress[watch.id], request_of(watch, watch.given, watch.values)
    search = Step(id=watch.id, domain=watch.domain, label=watch.label, seq=0, moved_at=tx.now, request=request)
    allowed, _ = offers.shaped(tx.state.chat.profile, search, provider.adapter.title, BOOK, found)
    booked = tx.state.step(progress.booking or "")
    fitting = matching.matches(watch, search, booked, allowed, tx.now)
    new = [it for it in fitting if matching.fingerprint(it) not in progress.found]
    if new and not _is_in_the_users_hands(tx, watch, booked):
        _fire(work, tx, watch, provider, booked, new)


def _is_in_the_users_hands(tx: Transaction, watch: Watch, booked: Step | None) -> bool:
    """Say whether a new find would disturb a card that can still be confirmed, or a write that is under way."""
    steps = filter(None, (booked, *map(tx.state.step, tx.state.chat.progress[watch.id].open)))
    is_busy = any(it.attempt or it.live_card(tx.now) for it in steps)
    return is_busy or (booked is not None and booked.state not in BOOKED)


def _fire(
    work: UnitOfWork, tx: Transaction, watch: Watch, provider: Provider, booked: Step | None, new: list[Offer]
) -> None:
    """Bring up the best of what is new, in place of any earlier find that was left unanswered.

    It is a change to the booking if it can be, or else the step of the trip that is watched, or else a new step.
    """
    for earlier in filter(None, map(tx.state.step, tx.state.chat.progress[watch.id].open.keys() - {watch.step})):
        transitions.turn_down(work, tx, earlier, "the watch found another")
    best, in_a_trip = new[0], tx.state.step(watch.step or "")
    request = request_of(watch, watch.given, watch.values)
    request = request.but(provider=provider.adapter.name, choice=best.key, choice_is_assumed=True)
    changes = _as_a_change(watch, provider, booked, best) if booked else {}
    if booked and changes and (operation := revisions.operation_for(work, booked, changes)):
        step_id = booked.id
        transitions.void(tx, step_id, "the watch found another time")
        amended = facts.Amended(
            step=step_id, operation=operation, label=booked.label, given=changes, values=booked.request.values
        )
        tx.append(amended.but(label_stem=booked.label_stem))
    elif in_a_trip and in_a_trip.unbooked and not matching.differences(watch.values, in_a_trip):
        step_id, own = in_a_trip.id, in_a_trip.request
        links = {name: it for name, it in own.given.items() if it.tie and name in own.values}
        wish = in_a_trip.but(request=request.but(given=request.given | links, replaces=own.replaces))
        transitions.void_and_log(work, tx, in_a_trip, "the watch found another", wish.as_revised(queued=False))
    else:
        step_id = firing.open_step(work, tx, watch, request.but(replaces=booked and booked.id))
    found = tuple(map(matching.fingerprint, new))
    tx.append(facts.Fired(request=watch.id, step=step_id, lead=news.found(watch, *new), found=found))


def _as_a_change(watch: Watch, provider: Provider, booked: Step, offer: Offer) -> dict[str, Given]:
    """Return the change that moves a visit to the time found, or nothing if the find differs in more than its time."""
    times, taken = times_in(watch.values), booked.purchase.offer
    is_ours = booked.venue == provider.venue and not booked.purchase.users_word
    if not (is_ours and taken and itinerary.is_a_slot(offer) and len(times) == 1) or watch.budget:
        return {}
    if offer.seller != taken.seller or not matching.asks_for_the_same(watch.values, booked):
        return {}
    start = itinerary.start_time(offer.itinerary[0])
    return dict.fromkeys(times, Given(value=start, source=Source.ASSUMED))
