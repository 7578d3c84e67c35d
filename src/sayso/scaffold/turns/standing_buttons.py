"""The buttons that make, go on with and remove standing requests. They take no model, and lead at most to a card."""

from sayso.core import entries as facts
from sayso.core.messages import Keep, RepeatBy, Shortcut
from sayso.core.request import Goal
from sayso.core.standing_requests import schedule
from sayso.scaffold.planning import present, revisions
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.planning.standing import drafts, reminders
from sayso.scaffold.render import replies
from sayso.scaffold.render.standing import news, refusals, shortcuts
from sayso.scaffold.unit_of_work import UnitOfWork, UserError
from sayso.store import Transaction


async def carry_out(work: UnitOfWork, command: Shortcut | RepeatBy | Keep) -> None:
    if isinstance(command, Keep):
        await work.edit(_keep, command)
        return
    step = await work.any_step(command.step)
    match command:
        case Shortcut(to="remind"):
            await work.edit(present.show, await work.edit(reminders.propose, "", step.id, None))
        case Shortcut(to="repeat"):
            await work.say(shortcuts.how_often(step))
        case Shortcut(to="list") if step.unbooked:
            await revisions.revise(work, step, {}, Goal.LIST)
            await work.edit(present.show, step.id)
        case Shortcut(to="watch") | RepeatBy() if isinstance(command, RepeatBy) or not (step.booking or step.attempt):
            rule = drafts.read_rule(command.rule) if isinstance(command, RepeatBy) else None
            draft = await work.edit(drafts.open_new, step.domain, "", rule, step)
            await revisions.revise(work, work.step(draft), {})
            await work.edit(present.show, draft)
        case _:
            await work.say(replies.choice_closed(work.state))


def _keep(work: UnitOfWork, tx: Transaction, command: Keep) -> None:
    request = next((it for it in schedule.current(tx.state) if it.id == command.request), None)
    if request is None:
        raise UserError(refusals.UNKNOWN)
    if not command.wanted:
        present.show(work, tx, edits.propose(work, tx, "", None, [], [request.id]))
        return
    if tx.state.chat.progress[request.id].is_asked_to_go_on:
        tx.append(facts.WentOn(request=request.id))
    work.send(tx, news.going_on(tx.state, request))
