"""Choosing among a provider's offers: what the user's rules leave, and which offer they meant."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from sayso.core.plans import Step
from sayso.core.profile import Profile
from sayso.core.proposal import BOOK, CANCEL
from sayso.core.request import Given, Goal, Resolved, Source
from sayso.core.rules import Prohibition, ProviderDefault, Ranking, Rule
from sayso.kit import Adapter, Miss, Offer, When, Window

CHEAPEST = "(the cheapest)"
"""A step's choice, made before there were offers to choose from."""
_TIME_TO_READ_A_CARD = timedelta(seconds=45)
_MOST_MISSES = 4
_LIFE_OF_A_LIST = timedelta(minutes=10)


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
    return next(iter(Ranking(text="", by="cheapest").sorted(step.search.offers)), None)


def nearest(misses: Iterable[Miss], wanted: Mapping[str, Resolved]) -> tuple[Miss, ...]:
    """Keep the best miss for each way of giving up as few wishes as will do."""
    best: dict[tuple[str, ...], Miss] = {}
    for miss in misses:
        if miss.fields and all(name in wanted and _can_be_given_up(wanted[name].value) for name in miss.fields):
            best.setdefault(miss.fields, miss)
    fewest = min(map(len, best), default=0)
    return tuple(miss for fields, miss in best.items() if len(fields) == fewest)[:_MOST_MISSES]


def meant(step: Step, choice: str | None, *, or_the_best: bool) -> Offer | None:
    """Return the offer to go on with, or None if the user must pick from a list."""
    if choice == CHEAPEST:
        return _plainly_meant(step) or cheapest(step)
    return chosen(step, choice) if or_the_best or choice else _plainly_meant(step)


def as_settled(adapter: Adapter[Any], step: Step, changes: Mapping[str, Given]) -> dict[str, Given]:
    """Add to a request what its offer has settled, so that "make it 8" means at the same place, on the same day."""
    given, offer, seller = dict(step.request.given), step.picked, adapter.domain.seller
    if not (seller and offer and offer.seller and changes):
        return given
    moves = [field for field in adapter.fields if field.name in changes and field.searched]
    if any(field.type in ("place", "choice") for field in moves):
        return at_any_seller(adapter, step)
    for field in moves:
        if offer.itinerary and field.type in ("time", "window"):
            was = When(at=offer.itinerary[0].starts_at, zone=offer.itinerary[0].zone)
            given[field.name] = given.get(field.name, Given()).but(value=None, earlier=was)
    if moves and seller not in given:
        given[seller] = Given(value=offer.seller, source=Source.ASSUMED)
    return given


def at_any_seller(adapter: Adapter[Any], step: Step) -> dict[str, Given]:
    """Return the request without a business that was only assumed from an earlier offer."""
    given = step.request.given.items()
    return {name: it for name, it in given if name != adapter.domain.seller or it.source is not Source.ASSUMED}


def moment_asked_for(step: Step) -> When | None:
    """Return the exact time that a request names, if it names one."""
    for item in step.request.values.values():
        match item.value:
            case When(at=datetime() as moment, zone=zone) | Window(around=datetime() as moment, zone=zone):
                return When(at=moment, zone=zone)
    return None


def _can_be_given_up(wish: object) -> bool:
    return not (isinstance(wish, Window) and wish.is_whole_day)


def _plainly_meant(step: Step) -> Offer | None:
    """Return the only offer that is at the very time asked for, or the only place that there is to ring."""
    offers = step.search.offers
    if step.request.goal is not Goal.PROPOSE:
        return None
    if len(offers) == 1 and offers[0].do_it_yourself:
        return offers[0]
    named = moment_asked_for(step)
    exact = [it for it in offers if named and it.seller and it.itinerary and it.itinerary[0].starts_at == named.at]
    return exact[0] if len(exact) == 1 else None


def _good_until(step: Step, offer: Offer) -> datetime:
    """A slot at a business has no expiry. It is read again before it is booked, so a recent list will do."""
    return offer.expires_at or step.moved_at + (_LIFE_OF_A_LIST if offer.seller else timedelta())
