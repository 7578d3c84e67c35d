"""An edit to the profile, as a proposal like any other. Only the gate calls `apply`."""

from collections.abc import Sequence

from sayso.core import entries as facts
from sayso.core.lifecycle import State
from sayso.core.messages import Kind, Message
from sayso.core.plans import Step
from sayso.core.profile import Edit, Memory
from sayso.core.proposal import DELETE, DIGEST_VERSION, LONGEST_LIFE, SAVE, Proposal, Venue
from sayso.core.request import Goal, Source
from sayso.core.rules import Rule
from sayso.kit import Mode, Offer
from sayso.scaffold.planning import transitions
from sayso.scaffold.render import labels, profile, rules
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
    """Propose adding these and removing those ids, on top of that step's card, or else one that they correct."""
    add = [item if item.id else item.but(id=f"rule:{work.deps.new_id(4)}") for item in add]
    correcting = (step for step in tx.state.open_steps() if _on_card(step).corrected_by(add, remove))
    step = tx.state.step(step_id) if step_id else next(correcting, None)
    so_far = _on_card(step)
    outdated = so_far.corrected_by(add, remove)
    kept = [item for item in so_far.add if item.id not in outdated]
    edit = _edit(tx, [*kept, *add], [*_still_held(tx, so_far), *(key for key in remove if key not in outdated)])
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
    _offer(work, tx, step.id, _edit(tx, edit.add, _still_held(tx, edit)), reason)


def is_current(tx: Transaction, edit: Edit) -> bool:
    """Say whether the card still shows all that the edit would do."""
    try:
        return _edit(tx, edit.add, [item.id for item in edit.remove]) == edit
    except ActionError:
        return False


def apply(work: UnitOfWork, tx: Transaction, step: Step, proposal: Proposal, edit: Edit) -> None:
    """Make the edit and send its receipt. Forgetting ends the session, and drops requests that may hold the value."""
    tx.append(facts.Edited(step=step.id, proposal=proposal.id, edit=edit))
    dropped = []
    if edit.forgotten:
        for other in [it for it in tx.state.open_steps() if it.unbooked]:
            holds_it = any(tx.state.chat.profile.has_forgotten(it.value) for it in other.request.given.values())
            if holds_it or other.state is not State.DEFERRED:
                transitions.drop(tx, other, "the user had something forgotten")
                dropped.append(other)
        tx.append(facts.SessionEnded(reason="forgetting"))
    body = profile.receipt(edit, len(dropped), sum(it.state is State.DEFERRED for it in dropped))
    work.send(tx, about(step, Message(kind=Kind.RECEIPT, body=body)))


def _on_card(step: Step | None) -> Edit:
    return (step and step.proposal and step.proposal.edit) or Edit()


def _still_held(tx: Transaction, edit: Edit) -> list[str]:
    """Return the ids that an edit removes, less any that have gone since."""
    return [item.id for item in edit.remove if item.id in tx.state.chat.profile.held(tx.now)]


def _edit(tx: Transaction, add: Items, remove: Sequence[str]) -> Edit:
    saved = tx.state.chat.profile
    held = saved.held(tx.now)
    if unknown := [key for key in remove if key not in held]:
        raise ActionError(f"There is no rule or memory {unknown[0][:40]!r}. There are: {', '.join(held) or 'none'}.")
    edit = saved.edit_for(add, remove, tx.now)
    after = saved.after(edit)
    if len(after.in_force(tx.now)) > MOST_RULES or len(after.memories) > MOST_MEMORIES:
        raise UserError(f"I keep at most {MOST_RULES} rules and {MOST_MEMORIES} memories. Remove one first.")
    return edit.but(conflicts=tuple(rules.conflict(old, winner) for old, winner in saved.conflicts_with(edit, tx.now)))


def _offer(work: UnitOfWork, tx: Transaction, step_id: str, edit: Edit, reason: str) -> None:
    proposal = Proposal(
        id=f"pr_{work.deps.new_id(10)}",
        user=work.user,
        step=step_id,
        venue=_OURS,
        operation=SAVE if edit.add else DELETE,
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
