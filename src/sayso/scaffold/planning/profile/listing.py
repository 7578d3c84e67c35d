"""The list of a user's rules, which needs their charges to say what each cap has used."""

from sayso.core.messages import Message
from sayso.core.rules import Cap
from sayso.scaffold.planning import caps
from sayso.scaffold.render import profile
from sayso.scaffold.unit_of_work import UnitOfWork


async def of_rules(work: UnitOfWork) -> Message:
    chat = work.state.chat
    limit = caps.limit_to_show(work.deps, chat)
    held = (it for it in (*chat.profile.in_force(work.now), limit) if isinstance(it, Cap))
    return profile.rules_message(chat, limit, await caps.usage(work.deps, work.store, chat, held), work.now)
