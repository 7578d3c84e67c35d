"""What the user chose, by a button or a plain answer. It takes no model, and can confirm nothing."""

from sayso.core import sorting
from sayso.core.entries import Sorted
from sayso.core.lifecycle import BOOKED, State
from sayso.core.messages import Answer, Browse, Command, Decline, Keep, Link, Pick, RepeatBy, Retry, Settle, Shortcut
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.execution import hand_offs, rejections, user_reported
from sayso.scaffold.planning import ordering, present, revisions
from sayso.scaffold.render import replies
from sayso.scaffold.turns import account_linking, short_answers, standing_buttons
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


async def carry_out(work: UnitOfWork, meant: list[Command]) -> None:
    """Do what was chosen. There are several commands only when one message answers several questions."""
    match command := meant[0]:
        case Decline():
            await rejections.decline(work, command)
        case Answer() if step := _answerable(work, command):
            take = hand_offs.take_particulars if step.state is State.REPORTED else revisions.answer
            await take(work, step, short_answers.changes_from(meant))
            if step.state is State.REPORTED and work.step(step.id).booking:
                await ordering.carry_on(work)
            else:
                await work.edit(present.show, step.id)
        case Pick() if step := _still_open(work, command.step, command.operation):
            await revisions.pick(work, step, command.operation, command.key, by_user=True)
            await work.edit(present.show, step.id)
        case Browse() if (step := _still_open(work, command.step, command.operation)) and _is_a_list(step, command):
            await work.edit_step(_browse, step, command)
        case Retry() if step := _still_open(work, command.step, command.operation):
            step = step.with_request(provider=command.provider, choice=None) if command.provider else step
            await revisions.renew(work, step, command.operation)
            await work.edit(present.show, step.id)
        case Settle() if (step := work.state.step(command.step)) and user_reported.awaits(step, command.key):
            await user_reported.settle(work, step, command)
        case Shortcut() | RepeatBy() | Keep():
            await standing_buttons.carry_out(work, command)
        case Link():
            await account_linking.link(work, command.provider)
        case _:
            await work.say(replies.choice_closed(work.state))


def _is_a_list(step: Step, browse: Browse) -> bool:
    has_moved_on = step.proposal or step.request.questions or step.hand_off
    return bool(step.search.offers) and step.search.operation == browse.operation and not has_moved_on


def _browse(work: UnitOfWork, tx: Transaction, step: Step, browse: Browse) -> None:
    if browse.by:
        tx.append(Sorted(step=step.id, order=sorting.places_in_order(step, browse.by, free_first=browse.lengthens)))
    present.show(work, tx, step.id, in_full=browse.in_full)


def _still_open(work: UnitOfWork, step_id: str, operation: str) -> Step | None:
    step = work.state.step(step_id)
    if step is None or operation == BOOK:
        return step if step and step.unbooked else None
    is_a_change = bool(operations.mutation_at(work, step.venue, operation).revises)
    return step if step.state in BOOKED and (step.request.amendment or not is_a_change) else None


def _answerable(work: UnitOfWork, answer: Answer) -> Step | None:
    step = work.state.step(answer.step)
    return _still_open(work, answer.step, step.request.amendment.operation if step and step.request.amendment else BOOK)
