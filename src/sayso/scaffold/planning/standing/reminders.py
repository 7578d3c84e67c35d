"""The card that saves a reminder of a booking."""

from datetime import timedelta

from sayso.core.standing_requests.kinds import Reminder
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.render.standing import refusals, words
from sayso.scaffold.unit_of_work import UnitOfWork, UserError
from sayso.store import Transaction


def propose(work: UnitOfWork, tx: Transaction, intent: str, step_id: str, before: timedelta | None) -> str:
    """Propose a reminder this long before each leg of a booking, or else when it is time to leave for it."""
    step = tx.state.step(step_id)
    if step is None or step.ending or step.booking is None:
        raise UserError(refusals.NOTHING_TO_REMIND_OF)
    lead = work.deps.leave_before(step.domain) if before is None else before
    earlier = (key for key, it in tx.state.chat.progress.items() if it.booking == step.id)
    key = next((it for it in earlier if isinstance(tx.state.chat.profile.standing[it], Reminder)), None)
    reminder = Reminder(
        id=key or f"reminder:{work.deps.new_id(4)}",
        text=words.of_a_reminder(step, lead),
        domains=(step.domain,),
        booking=step.id,
        before=lead,
        is_assumed=before is None,
    )
    return edits.propose(work, tx, intent, None, [reminder], [])
