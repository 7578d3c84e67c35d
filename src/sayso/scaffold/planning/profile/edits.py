"""An edit to the profile, as a proposal like any other. Only the gate calls `apply`."""

from collections.abc import Sequence

from sayso.core import entries as facts
from sayso.core import rules
from sayso.core.lifecycle import State
from sayso.core.messages import Kind, Message
from sayso.core.plans import Step
from sayso.core.profile import Edit, Memory
from sayso.core.proposal import DELETE, DIGEST_VERSION, LONGEST_LIFE, SAVE, Proposal, Venue
from sayso.core.request import Goal, Source
from sayso.core.rules import Rule
from sayso.kit import Mode, Offer
from sayso.scaffold.planning import transitions
from sayso.scaffold.render import profile, steps
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork
from sayso.store import Transaction

MOST_RULES = 50
MOST_MEMORIES = 100

_DOMAIN = "profile"
_OURS = Venue(provider="sayso", domain=_DOMAIN, account="default", mode=Mode.LIVE)


def propose(
    work: UnitOfWork, intent: str, step_id: str | None, add: Sequence[Rule | Memory], remove: Sequence[str]
) -> str:
    """Propose adding these and removing those ids, on top of that step's card, or else one that they correct."""
    add = [item if item.id else item.but(id=f"rule:{work.deps.new_id(4)}") for item in add]

    def corrected(step: Step | None) -> list[str]:
        return [old.id for old in _on_card(step).add if old.id in remove or any(_corrects(new, old) for new in add)]

    with work.edit() as tx:
        step = tx.state.step(step_id) if step_id else next(filter(corrected, tx.state.open_steps()), None)
        so_far, outdated = _on_card(step), corrected(step)
        kept = [item for item in so_far.add if item.id not in outdated]
        edit = _edit(tx, [*kept, *add], [*_still_held(tx, so_far), *(key for key in remove if key not in outdated)])
        if step and not (edit.add or edit.remove):
            raise ActionError(f"That is not saved, only on the card of {step.id}. Drop that step instead.")
        if step is None:
            step_id = transitions.add(work, tx, _DOMAIN, intent)
            label = "change to your rules and memory"
            tx.append(facts.Revised(step=step_id, label=label, goal=Goal.EDIT, venue=_OURS, given={}, values={}))
        return _offer(work, tx, step.id if step else step_id or "", edit)


def propose_again(work: UnitOfWork, tx: Transaction, step: Step, edit: Edit) -> None:
    _offer(work, tx, step.id, _edit(tx, edit.add, _still_held(tx, edit)))


def is_current(tx: Transaction, edit: Edit) -> bool:
    """Whether the card still says all that the edit would do."""
    try:
        return _edit(tx, edit.add, [item.id for item in edit.remove]) == edit
    except ActionError:
        return False


def apply(work: UnitOfWork, tx: Transaction, step: Step, proposal: Proposal, edit: Edit) -> None:
    tx.append(facts.Edited(step=step.id, proposal=proposal.id, edit=edit))
    dropped = []
    if edit.forgotten:  # whatever holds the value for later use goes with it
        saved, unbooked = tx.state.chat.profile, [other for other in tx.state.open_steps() if other.unbooked]
        dropped = [
            it
            for it in unbooked
            if it.state is not State.DEFERRED
            or any(saved.has_forgotten(given.value) for given in it.request.given.values())
        ]
        for other in dropped:
            transitions.drop(tx, other, "the user had something forgotten")
        tx.append(facts.SessionEnded(reason="forgetting"))
    receipt = Message(
        kind=Kind.RECEIPT, body=profile.receipt(edit, len(dropped), sum(it.state is State.DEFERRED for it in dropped))
    )
    work.send(tx, steps.about(step, receipt))


def _on_card(step: Step | None) -> Edit:
    return (step and step.proposal and step.proposal.edit) or Edit()


def _corrects(new: Rule | Memory, old: Rule | Memory) -> bool:
    if isinstance(new, Memory) or isinstance(old, Memory):
        return new.id == old.id
    return rules.supersedes(new, old)


def _still_held(tx: Transaction, edit: Edit) -> list[str]:
    """The ids that it removes, less any that have gone since."""
    profile = tx.state.chat.profile
    held = {item.id for item in (*profile.in_force(tx.now), *profile.memories.values())}
    return [item.id for item in edit.remove if item.id in held]


def _edit(tx: Transaction, add: Sequence[Rule | Memory], remove: Sequence[str]) -> Edit:
    profile = tx.state.chat.profile
    standing = profile.in_force(tx.now)
    held: dict[str, Rule | Memory] = {rule.id: rule for rule in standing} | dict(profile.memories)
    if unknown := [key for key in remove if key not in held]:
        raise ActionError(f"There is no rule or memory {unknown[0][:40]!r}. There are: {', '.join(held) or 'none'}.")
    add = list({item.id: item for item in add}.values())
    new_rules = [item for item in add if not isinstance(item, Memory)]
    replaced = [old.id for old in standing if any(rules.supersedes(new, old) for new in new_rules)]
    gone = dict.fromkeys([*remove, *replaced, *(item.id for item in add if item.id in held)])
    staying = [rule for rule in standing if rule.id not in gone]
    conflicts = [
        f"{old.text}. {outcome}"
        for place, new in enumerate(new_rules)
        for old in staying + new_rules[:place]
        if (outcome := rules.conflict(new, old))
    ]
    edit = Edit(add=tuple(add), remove=tuple(held[key] for key in gone), conflicts=tuple(conflicts))
    after = profile.after(edit)
    if len(after.in_force(tx.now)) > MOST_RULES or len(after.memories) > MOST_MEMORIES:
        raise ActionError(f"I keep at most {MOST_RULES} rules and {MOST_MEMORIES} memories. Remove one first.")
    return edit


def _offer(work: UnitOfWork, tx: Transaction, step_id: str, edit: Edit) -> str:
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
    transitions.void(tx, step_id, "it was replaced")
    tx.append(facts.Proposed(step=step_id, proposal=proposal, digest=proposal.digest))
    return step_id
