"""Choosing among a provider's offers: what the user's rules leave, and which offer they meant."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from enum import IntEnum
from typing import Any

from sayso.core import costs, itinerary
from sayso.core.plans import Step
from sayso.core.profile import Profile
from sayso.core.proposal import BOOK, CANCEL
from sayso.core.request import Goal, Resolved, values_of
from sayso.core.rules import Prohibition, ProviderDefault, Ranking, Rule
from sayso.kit import Adapter, Miss, Money, Offer, When, Window

CHEAPEST = "(the cheapest)"
"""A step's choice, made before there were offers to choose from."""
_TIME_TO_READ_A_CARD = timedelta(seconds=45)
_MOST_MISSES = 4
_LIFE_OF_A_LIST = timedelta(minutes=10)


class _Fit(IntEnum):
    """How an offer's all-in total stands against a budget, best first."""

    WITHIN = 0
    UNKNOWN = 1
    OVER = 2


def prohibition(profile: Profile, step: Step, provider: str, operation: str, offer: Offer) -> Prohibition | None:
    """Find a rule that forbids this offer from the provider with this title. None forbids cancelling."""
    rules = profile.of_kind(Prohibition, step.domain) if operation != CANCEL else []
    names = f"{provider} {offer.seller or ''}"
    return next((rule for rule in rules if rule.forbids(names, offer, step.wanted(operation))), None)


def shaped(
    profile: Profile, step: Step, provider: str, operation: str, offers: tuple[Offer, ...]
) -> tuple[tuple[Offer, ...], list[Rule]]:
    """Return the offers that the user's rules leave, in the order that they prefer, and the rules that had a part."""
    forbidding = [prohibition(profile, step, provider, operation, offer) for offer in offers]
    allowed = tuple(offer for offer, rule in zip(offers, forbidding, strict=True) if rule is None)
    rules: list[Rule] = [rule for rule in forbidding if rule]
    if allowed and operation == BOOK and not step.request.ignore_rules:
        defaults = profile.of_kind(ProviderDefault, step.domain)
        rules += (rule for rule in defaults if step.venue and rule.provider == step.venue.provider)
        if len(allowed) > 1 and (rankings := profile.of_kind(Ranking, step.domain)):
            return tuple(rankings[0].sorted(allowed)), [*rules, rankings[0]]
    return allowed, rules


def are_still_good(step: Step, now: datetime) -> bool:
    """Say whether the step has offers, and all will last long enough for a card to be read."""
    good_until = [_good_until(step, offer) for offer in step.search.offers]
    return bool(good_until) and min(good_until) > now + _TIME_TO_READ_A_CARD


def chosen(step: Step, choice: str | None) -> Offer | None:
    """Return the offer with this key or, with no key, the best. If the one picked has gone, return None."""
    return next((offer for offer in step.search.offers if choice in (None, offer.key)), None)


def cheapest(step: Step) -> Offer | None:
    by_price = Ranking(text="", by="cheapest").sorted(step.search.offers)
    return next(iter(by_budget(step, by_price)), None)


def by_budget(step: Step, offers: Iterable[Offer]) -> tuple[Offer, ...]:
    """Put first the offers that are within the step's budget, then those that may be. Their order is otherwise kept."""
    budget = step.request.budget if step.unbooked else None
    return tuple(sorted(offers, key=lambda offer: _fit(offer, budget)))


def is_over_budget(step: Step, offer: Offer) -> bool:
    return _fit(offer, step.request.budget) is _Fit.OVER


def is_needlessly_dear(step: Step, offer: Offer) -> bool:
    """Say whether an offer is over the step's budget while another is within it."""
    budget = step.request.budget if step.unbooked else None
    return _fit(offer, budget) is _Fit.OVER and any(_fit(it, budget) is _Fit.WITHIN for it in step.search.offers)


def like_the_booking(old: Step, offers: Iterable[Offer]) -> list[Offer]:
    """List the offers that are the very thing booked, or else at the same place, with the most alike first.

    Among a business's free times, those are the ones for the same kind of visit.
    """
    if (booked := old.purchase.offer) is None:
        return []
    if booked.seller:
        same_kind = (it for it in offers if (it.seller, it.title) == (booked.seller, booked.title))
        return sorted(same_kind, key=lambda it: -sum(term in it.terms for term in booked.terms))
    alike = [it for it in offers if it.key == booked.key or (booked.where and str(it.where) == str(booked.where))]
    return sorted(alike, key=lambda it: (it.key != booked.key, -sum(term in it.terms for term in booked.terms)))


def keeps_its_place(adapter: Adapter[Any], step: Step, old: Step) -> bool:
    """Say whether a replacement is to be where the old booking is and, if that is a visit, of the same kind."""
    if adapter.domain.propose_best or step.request.goal is not Goal.PROPOSE:
        return False
    new, booked = values_of(step.request.values).by_name, values_of(old.request.values).by_name
    searched = [it for it in adapter.fields if it.searched]
    if seller := adapter.domain.seller:
        naming = [it.name for it in searched if it.type not in ("time", "window") and it.name != seller]
        if new.get(seller) not in (booked.get(seller), old.seller):
            return False
    else:
        naming = [it.name for it in searched if it.type in ("place", "text")]
    return all(new.get(name) == booked.get(name) for name in (*naming, adapter.domain.option))


def at_the_same_hours(step: Step) -> Offer | None:
    """Return the only way to change a booking that has it start at the hours that it does now, if there is one."""
    hours = [leg.local_start.time() for leg in itinerary.of_step(step)]
    same = [it for it in step.search.offers if [leg.local_start.time() for leg in it.itinerary] == hours]
    return same[0] if len(same) == 1 else None


def nearest(misses: Iterable[Miss], wanted: Mapping[str, Resolved]) -> tuple[Miss, ...]:
    """Keep the best miss for each way of giving up as few wishes as will do."""
    best: dict[tuple[str, ...], Miss] = {}
    for miss in misses:
        if miss.fields and all(name in wanted and _can_be_given_up(wanted[name].value) for name in miss.fields):
            best.setdefault(miss.fields, miss)
    fewest = min(map(len, best), default=0)
    return tuple(miss for fields, miss in best.items() if len(fields) == fewest)[:_MOST_MISSES]


def meant(step: Step, choice: str | None, *, or_the_best: bool, like: Step | None) -> Offer | None:
    """Return the offer to go on with, or None if the user must pick from a list. `like` is a booking to stay near."""
    if choice != CHEAPEST and (or_the_best or choice):
        picked = chosen(step, choice)
        if picked or not (like and step.request.choice_is_assumed):
            return picked
    alike = like_the_booking(like, step.search.offers) if like else []
    if like and like.seller and not any(it.do_it_yourself for it in step.search.offers):
        on_time = (it for it in _starting_as_asked(step, alike) if not is_needlessly_dear(step, it))
        return next(on_time, cheapest(step) if choice == CHEAPEST else None)
    fitting = (it for it in (_plainly_meant(step), *alike) if it and not is_needlessly_dear(step, it))
    return next(fitting, cheapest(step) if choice == CHEAPEST else None)


def change_meant(step: Step, choice: str | None) -> Offer | None:
    """Return the way to change a booking to go on with, or None if the user must pick from a list."""
    if choice:
        return chosen(step, choice)
    if any(map(itinerary.is_a_slot, step.search.offers)):
        return _at_the_moment_asked_for(step)
    return step.search.offers[0] if len(step.search.offers) == 1 else None


def moment_asked_for(step: Step) -> When | None:
    """Return the exact time that a request names, if it names one."""
    for item in step.wanted(step.search.operation).values():
        match item.value:
            case When(at=datetime() as moment, zone=zone) | Window(around=datetime() as moment, zone=zone):
                return When(at=moment, zone=zone)
    return None


def moment_is_taken(step: Step) -> bool:
    """Say whether a business has free times, but not the very one that was asked for."""
    wanted = moment_asked_for(step)
    starts = [it.itinerary[0].starts_at for it in step.search.offers if itinerary.is_a_slot(it)]
    return bool(wanted and starts and wanted.at not in starts)


def only_another_kind_is_on_time(step: Step, old: Step, offers: Iterable[Offer]) -> bool:
    """Say whether the time asked for is free, but not for the kind of visit that is being moved."""
    on_time = _starting_as_asked(step, offers)
    return bool(on_time) and not like_the_booking(old, on_time)


def nearest_in_time(step: Step, title: str | None) -> Offer | None:
    """Return the offer that starts nearest to the time asked for, or else the best. This title is preferred."""
    affordable = [it for it in step.search.offers if not is_needlessly_dear(step, it)]
    affordable = [it for it in affordable if it.title == title] or affordable
    wanted, timed = moment_asked_for(step), [it for it in affordable if it.itinerary]
    if wanted and (moment := wanted.at) and timed:
        return min(timed, key=lambda it: abs(it.itinerary[0].starts_at - moment))
    return next(iter(affordable), None)


def _fit(offer: Offer, budget: Money | None) -> _Fit:
    if budget is None:
        return _Fit.WITHIN
    total = costs.all_in(offer)
    if any(it.currency == budget.currency and not it.within(budget) for it in total.amounts):
        return _Fit.OVER
    return _Fit.WITHIN if total.money and total.money.within(budget) else _Fit.UNKNOWN


def _can_be_given_up(wish: object) -> bool:
    return not (isinstance(wish, Window) and wish.is_whole_day)


def _plainly_meant(step: Step) -> Offer | None:
    """Return the only offer that is at the very time asked for, or the only place that there is to ring."""
    offers = step.search.offers
    if step.request.goal is not Goal.PROPOSE:
        return None
    if len(offers) == 1 and offers[0].do_it_yourself:
        return offers[0]
    return _at_the_moment_asked_for(step)


def _at_the_moment_asked_for(step: Step) -> Offer | None:
    exact = _starting_as_asked(step, step.search.offers)
    return exact[0] if len(exact) == 1 else None


def _starting_as_asked(step: Step, offers: Iterable[Offer]) -> list[Offer]:
    named = moment_asked_for(step)
    return [it for it in offers if named and itinerary.is_a_slot(it) and it.itinerary[0].starts_at == named.at]


def _good_until(step: Step, offer: Offer) -> datetime:
    """Return when an offer goes stale. A slot has no expiry and is read again when booked, so a recent one will do."""
    return offer.expires_at or step.moved_at + (_LIFE_OF_A_LIST if offer.seller else timedelta())
