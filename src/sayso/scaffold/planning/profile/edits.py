"""An edit to the profile, as a proposal like any other. Only the gate calls `apply`."""

from collections.abc import Sequence
from datetime import datetime

from sayso.core import entries as facts
from sayso.core.lifecycle import State
from sayso.core.messages import Kind, Message
from sayso.core.plans import Step
from sayso.core.profile import Edit, Memory
from sayso.core.proposal import DELETE, DIGEST_VERSION, LONGEST_LIFE, SAVE, Proposal, Venue
from sayso.core.request import Goal, Source
from sayso.core.rules import Cap, Rule
from sayso.core.standing_requests import occurrences
from sayso.core.standing_requests.kinds import MOST_STANDING_REQUESTS, Repeat, StandingRequest
from sayso.core.state import UserState
from sayso.kit import Mode, Offer
from sayso.scaffold.deps import Deps
from sayso.scaffold.planning import transitions
from sayso.scaffold.planning.profile.carrying_over import (
    completed_cap,
    with_the_rules_of_its_places,
    without_the_requests_that_need_it,
)
from sayso.scaffold.planning.standing.validation import check_that_it_can_run
from sayso.scaffold.render import labels, profile, rules
from sayso.scaffold.render.standing import refusals
from sayso.scaffold.render.text import about
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork, UserError
from sayso.store import Transaction

MOST_RULES = 50
MOST_MEMORIES = 100

Items = Sequence[Rule | Memory]

_DOMAIN = "profile"
_OURS = Venue(provider="sayso", domain=_DOMAIN, account="default", mode=Mode.LIVE)


def propose(
    work: UnitOfWork, tx: Transaction, intent: str, step_id: str | None, add: Items, remove: Sequence[str]
) -> str:
    """Propose adding these and removing those ids, on top of that step's card, or else one that they correct.

    An id may also name one part of a person, as "details.email" does.
    """
    add, remove = _spelt_out(work, tx, add, remove)
    correcting = (step for step in tx.state.open_steps() if _on_card(step).corrected_by(add, remove))
    step = tx.state.step(step_id) if step_id else next(correcting, None)
    so_far = _on_card(step)
    outdated = so_far.corrected_by(add, remove)
    kept = [item for item in so_far.add if item.id not in outdated]
    edit = _edit(
        work.deps, tx, [*kept, *add], [*_still_held(tx, so_far), *(key for key in remove if key not in outdated)]
    )
    if step and not (edit.add or edit.remove):
        raise ActionError(f"That is not saved, only on the card of {step.id}. Drop that step instead.")
    step_id = step.id if step else transitions.add(work, tx, _DOMAIN, intent)
    if step is None:
        tx.append(
            facts.Revised(step=step_id, label=labels.PROFILE_EDIT, goal=Goal.EDIT, venue=_OURS, given={}, values={})
        )
    _offer(work, tx, step_id, edit, "it was replaced")
    return step_id


def propose_again(work: UnitOfWork, tx: Transaction, step: Step, edit: Edit, reason: str) -> None:
    """Replace an edit's card with one for the profile as it now stands."""
    _offer(work, tx, step.id, _edit(work.deps, tx, edit.add, _still_held(tx, edit)), reason)


def is_current(deps: Deps, tx: Transaction, edit: Edit) -> bool:
    """Say whether the card still shows all that the edit would do."""
    try:
        return _edit(deps, tx, edit.add, [item.id for item in edit.remove]) == edit
    except ActionError:
        return False


def apply(work: UnitOfWork, tx: Transaction, step: Step, proposal: Proposal, edit: Edit) -> None:
    """Make the edit and send its receipt. Forgetting ends the session, and drops requests that may hold the value."""
    tx.append(facts.Edited(step=step.id, proposal=proposal.id, edit=edit))
    dropped = []
    if edit.forgets:
        dropped = [it for it in tx.state.open_steps() if it.unbooked and _goes_with_the_session(tx, it)]
        for other in dropped:
            transitions.drop(tx, other, "the user had something forgotten")
        tx.append(facts.SessionEnded(reason="forgetting"))
    _withdraw_outdated_occurrences(tx, edit)
    body = profile.receipt(tx.state, edit, len(dropped), sum(it.state is State.DEFERRED for it in dropped))
    work.send(tx, about(step, Message(kind=Kind.RECEIPT, body=body)))


def check_room_for_a_standing_request(state: UserState) -> None:
    if len(state.chat.profile.standing) >= MOST_STANDING_REQUESTS:
        raise UserError(refusals.TOO_MANY)


def on_live_cards(state: UserState, now: datetime) -> list[Edit]:
    cards = (step.proposal for step in state.open_steps() if step.proposal and step.proposal.expires_at > now)
    return [card.edit for card in cards if card.edit]


def waiting(state: UserState, key: str, now: datetime) -> Rule | Memory | None:
    """Return the version of a rule or memory that is on a live card, if there is one."""
    return next(filter(None, (edit.new_version_of(key) for edit in on_live_cards(state, now))), None)


def latest(state: UserState, key: str, now: datetime) -> Rule | Memory | None:
    """Return a rule or memory as a further change must start from it, so that the one before is not lost."""
    return waiting(state, key, now) or state.chat.profile.held(now).get(key)


def _spelt_out(work: UnitOfWork, tx: Transaction, add: Items, remove: Sequence[str]) -> tuple[Items, list[str]]:
    """Put a request in terms of whole items with ids, each taken as it stands on any card that is waiting."""
    whole: list[str] = []
    trimmed: dict[str, Memory] = {}
    for key in remove:
        owner, _, part = key.rpartition(".")
        item, person = latest(tx.state, key, tx.now), trimmed.get(owner) or latest(tx.state, owner, tx.now)
        if item is None and isinstance(person, Memory) and part in person.parts:
            trimmed[owner] = person.only(it for it in person.parts if it != part)
        else:
            whole.append(item.id if item else key)
    whole += (key for key, person in trimmed.items() if not person.parts)
    replaced = latest(tx.state, remove[0], tx.now) if remove else None
    written = [_as_written(work, item, replaced) for item in add]
    return [*written, *(person for key, person in trimmed.items() if key not in whole)], whole


def _as_written(work: UnitOfWork, item: Rule | Memory, replaced: Rule | Memory | None) -> Rule | Memory:
    if isinstance(item, Cap):
        item = completed_cap(work.deps, item, replaced if isinstance(replaced, Cap) else None)
    return item if item.id else item.but(id=f"rule:{work.deps.new_id(4)}")


def _withdraw_outdated_occurrences(tx: Transaction, edit: Edit) -> None:
    """Drop each unanswered occurrence that its repeat no longer has, or now has otherwise."""
    for old in (it for it in edit.remove if isinstance(it, Repeat)):
        new, progress = tx.state.chat.profile.standing.get(old.id), tx.state.chat.progress.get(old.id)
        for step in [it for it in tx.state.open_steps() if it.repeat == old.id and it.is_an_unanswered_occurrence]:
            occurrence = progress.open.get(step.id) if progress else None
            if not (isinstance(new, Repeat) and occurrence and occurrences.is_kept(old, new, occurrence)):
                tx.append(facts.OccurrenceClosed(request=old.id, step=step.id, why="changed"))
                transitions.drop(tx, step, "its repeat was changed or removed")


def _goes_with_the_session(tx: Transaction, step: Step) -> bool:
    """Say whether forgetting drops a request. A scheduled one, or another edit, stays unless it holds the value."""
    held: list[object] = [given.value for given in step.request.given.values()]
    held += (item.value if isinstance(item, Memory) else item.text for item in _on_card(step).add)
    can_stay = step.state is State.DEFERRED or step.repeat or step.request.goal is Goal.EDIT
    return not can_stay or any(map(tx.state.chat.profile.has_forgotten, held))


def _on_card(step: Step | None) -> Edit:
    return (step and step.proposal and step.proposal.edit) or Edit()


def _still_held(tx: Transaction, edit: Edit) -> list[str]:
    """Return the ids that an edit removes, less any that have gone since."""
    return [item.id for item in edit.remove if item.id in tx.state.chat.profile.held(tx.now)]


def _edit(deps: Deps, tx: Transaction, add: Items, remove: Sequence[str]) -> Edit:
    saved = tx.state.chat.profile
    held = saved.held(tx.now)
    if unknown := [key for key in remove if key not in held]:
        parts = (f"{it.id}.{part}" for it in saved.memories.values() for part in it.parts)
        known = ", ".join((*held, *parts)) or "none"
        raise ActionError(f"There is no rule or memory {unknown[0][:40]!r}. There are: {known}.")
    for request in (it for it in add if isinstance(it, StandingRequest)):
        check_that_it_can_run(tx.state, request, tx.now)
    # Of the rules, only one that follows a place keeps its id. Those are worked out afresh.
    following = {item.id for item in add if item.id in held and not isinstance(item, Memory | StandingRequest)}
    add, remove = [it for it in add if it.id not in following], [key for key in remove if key not in following]
    edit = with_the_rules_of_its_places(deps, saved, saved.edit_for(add, remove, tx.now))
    edit = without_the_requests_that_need_it(saved, edit)
    after = saved.after(edit)
    if len(after.standing) > MOST_STANDING_REQUESTS:
        raise UserError(refusals.TOO_MANY)
    if len(after.plain_rules(tx.now)) > MOST_RULES or len(after.memories) > MOST_MEMORIES:
        raise UserError(f"I keep at most {MOST_RULES} rules and {MOST_MEMORIES} memories. Remove one first.")
    return edit.but(conflicts=tuple(rules.conflict(old, winner) for old, winner in saved.conflicts_with(edit, tx.now)))


def _offer(work: UnitOfWork, tx: Transaction, step_id: str, edit: Edit, reason: str) -> None:
    proposal = Proposal(
        id=f"pr_{work.deps.new_id(10)}",
        user=work.user,
        step=step_id,
        venue=_OURS,
        operation=DELETE if edit.only_removes else SAVE,
        reference=None,
        values={},
        offer=Offer(key=_DOMAIN, title=profile.title(edit), price=None),
        offer_source=Source.SAID,
        ceiling=None,
        edit=edit,
        expires_at=tx.now + LONGEST_LIFE,
        digest_version=DIGEST_VERSION,
    )
    transitions.void(tx, step_id, reason)
    tx.append(facts.Proposed(step=step_id, proposal=proposal, digest=proposal.digest))
