"""What a change carries over from what is saved: a cap's dates, and the rules that name a place."""

from itertools import product

from sayso.core.profile import Edit, Memory, Profile
from sayso.core.request import Source
from sayso.core.rules import Cap, Rule, conditions_of
from sayso.core.standing_requests.kinds import SavedRequest
from sayso.kit import Place
from sayso.resolve.places import nickname_key
from sayso.scaffold.deps import Deps
from sayso.scaffold.render.rules import text_of
from sayso.scaffold.unit_of_work import UserError

FROM_NOW_ON = "from now on"
"""As a cap's `only`, this lifts the end that the cap would keep from the one that it replaces."""


def completed_cap(deps: Deps, cap: Cap, replaced: Cap | None) -> Cap:
    """Give a new cap whatever was left unsaid from the one that it replaces: its period, its dates and its zone.

    A cap with a start and no end is one whose end is being lifted.
    """
    if replaced and cap.until is None:
        cap = cap.but(per=replaced.per if cap.per == "period" else cap.per, zone=replaced.zone or cap.zone)
        cap = cap if cap.starts else cap.but(starts=replaced.starts, until=replaced.until)
    if cap.until is None:
        cap = cap.but(starts=None)
    if cap.until is None and cap.per == "period":
        raise UserError(
            f"Is {cap.amount} for each booking, session, day, week or month, or only for a time, like today?"
        )
    cap = cap.but(text=text_of(deps, cap))
    if cap.until and replaced and cap.but(id=replaced.id) == replaced:
        raise UserError(f'That is the cap as it stands. To lift its end, have it hold "{FROM_NOW_ON}".')
    return cap


def with_the_rules_of_its_places(deps: Deps, saved: Profile, edit: Edit) -> Edit:
    """Remove the rules that name a forgotten place, and have those that name a changed one follow it."""
    after = saved.after(edit)
    addresses = {place.address for place in after.places.values()}
    left = {name: place for name, place in saved.places.items() if place.address not in addresses}
    forgotten = [Memory.of_place(name, place) for name, place in left.items() if name not in after.places]
    moves = [(place, after.places[name]) for name, place in left.items() if name in after.places]
    others = [rule for rule in saved.rules if rule not in edit.remove]
    gone = [rule for rule in others if any(memory.is_named_in(rule) for memory in forgotten)]
    following: dict[str, Rule] = {}
    for rule, (old, new) in product(others, moves):
        is_there = any(condition.is_at(old) for condition in conditions_of(rule))
        if is_there and rule not in gone and rule.domains[0] in deps.domains:
            following[rule.id] = _moved(deps, following.get(rule.id, rule), old, new)
    replaced = (rule for rule in others if rule.id in following)
    return edit.but(add=(*edit.add, *following.values()), remove=(*edit.remove, *gone, *replaced))


def without_the_requests_that_need_it(saved: Profile, edit: Edit) -> Edit:
    """Remove the watches and repeats that hold something that is being forgotten, or that go by its name."""
    after, names = saved.after(edit), {memory.id.partition(":")[2] for memory in edit.forgotten} - {""}

    def needs_it(request: SavedRequest) -> bool:
        held = (*(it.value for it in request.values.values()), *(it.value for it in request.given.values()))
        by_name = {nickname_key(it.words) for it in request.given.values() if it.source is Source.SAVED}
        return any(map(after.has_forgotten, held)) or not names.isdisjoint(by_name)

    gone = [it for it in after.rules if edit.forgets and isinstance(it, SavedRequest) and needs_it(it)]
    return edit.but(remove=(*edit.remove, *gone))


def _moved(deps: Deps, rule: Rule, old: Place, new: Place) -> Rule:
    """Return a rule with one place in its conditions changed for another."""
    rule = rule.but(when=tuple(it.but(equals=new) if it.is_at(old) else it for it in conditions_of(rule)))
    return rule.but(text=text_of(deps, rule))
