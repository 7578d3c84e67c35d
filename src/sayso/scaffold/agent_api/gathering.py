"""Before a reply is sent, its several changes to one trip are gathered under their whole cost."""

from sayso.core.messages import Message, plan_of
from sayso.scaffold.agent_api.reply import PendingReply
from sayso.scaffold.planning import whole_trip
from sayso.scaffold.unit_of_work import UnitOfWork


async def gather_changes(work: UnitOfWork, reply: PendingReply, whole_plan: str | None) -> list[Message]:
    """Put the whole cost and the first card in place of several changes to one plan. Returns those costs."""
    items, costs = reply.items, []
    for plan_id in dict.fromkeys(plan_of(item) for item in items if isinstance(item, str)):
        asked = [step.id for step in work.state.changes_in(plan_id) if step.id in items]
        set_back = (step.id for step in work.state.open_steps() if step.booking and step.search.setback)
        refused = [it for it in set_back if it in items and it not in asked and plan_of(it) == plan_id]
        whole, gathered = plan_id == whole_plan, asked + refused
        if not asked or (len(gathered) == 1 and not whole):
            continue
        if cost := await whole_trip.cost_of_changing(work, plan_id, refused=refused, whole=whole):
            place = min(map(items.index, gathered))
            items[place:] = [cost, asked[0], *(item for item in items[place:] if item not in gathered)]
            costs.append(cost)
    return costs
