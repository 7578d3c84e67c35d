"""What the user chose, by a button or a plain answer. It takes no model, and can confirm nothing."""

from sayso.core.lifecycle import BOOKED
from sayso.core.messages import Answer, Command, Decline, Kind, Link, Message, Pick, Retry, Settle
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.scaffold import answers, calls, drawing, gate, handing, linking, requests, sequence, showing, vouching
from sayso.scaffold.work import Work


async def carry_out(work: Work, meant: list[Command]) -> None:
    """There are several only when one message answers several questions."""
    match command := meant[0]:
        case Decline():
            await gate.decline(work, command)
        case Answer() if step := _answerable(work, command):
            await (handing.take_particulars if step.reported else requests.answer)(
                work, step, answers.changes_from(meant)
            )
            if step.reported and work.step(step.id).booking:
                await sequence.carry_on(work)
            else:
                showing.show(work, step.id)
        case Pick() if step := _still_open(work, command.step, command.operation):
            await requests.pick(work, step, command.operation, command.key)
            showing.show(work, step.id)
        case Retry() if step := _still_open(work, command.step, command.operation):
            await requests.renew(work, step, command.operation)
            showing.show(work, step.id)
        case Settle() if (step := work.state.step(command.step)) and vouching.awaits(step, command.key):
            await vouching.settle(work, step, command)
        case Link():
            await linking.link(work, command.provider)
        case _:
            gone = f"That choice is no longer open, so I did nothing. {drawing.status_line(work.state)}"
            work.say(Message(kind=Kind.ERROR, body=gone))


def _still_open(work: Work, step_id: str, operation: str) -> Step | None:
    step = work.state.step(step_id)
    if step is None or operation == BOOK:
        return step if step and step.unbooked else None
    is_a_change = bool(calls.mutation_at(work, step.venue, operation).revises)
    return step if step.state in BOOKED and (step.amendment or not is_a_change) else None


def _answerable(work: Work, answer: Answer) -> Step | None:
    step = work.state.step(answer.step)
    return _still_open(work, answer.step, step.amendment.operation if step and step.amendment else BOOK)
