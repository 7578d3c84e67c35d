"""Which addresses in a message may be clicked: only those that an adapter gave, for a hand-off or a sign-in."""

import re
from collections.abc import Iterator

from sayso.core.messages import Kind, Message, Settle
from sayso.core.state import UserState
from sayso.scaffold.deps import Deps

# Plain ASCII, with no user name before the host, so that where it leads is what it reads as.
_WEB_ADDRESS = re.compile(r"https?://[A-Za-z0-9.-]+(?::[0-9]+)?(?:[/?#][!#-;=?-\[\]-~]*)?")


def vouched_for(deps: Deps, state: UserState, message: Message) -> frozenset[str]:
    candidates = (*_handed_off(state, message), *_signing_in(deps, message))
    return frozenset(word for word in candidates if _WEB_ADDRESS.fullmatch(word))


def _handed_off(state: UserState, message: Message) -> list[str]:
    """Taken from the offer, since the message also holds a label that a model may have worded."""
    step = state.step(message.step) if message.step else None
    if step and step.hand_off and any(isinstance(action.command, Settle) for action in message.actions):
        return (step.hand_off.do_it_yourself or "").split()
    return []


def _signing_in(deps: Deps, message: Message) -> Iterator[str]:
    if message.kind is not Kind.TEXT or message.footer or message.step:  # a model's prose always has a footer
        return
    address = message.body.rpartition("\n")[2]
    for provider in deps.linkable if _WEB_ADDRESS.fullmatch(address) else ():
        own = provider.adapter.link(provider.account).invitation("", "") if provider.adapter.link else ""
        if address.partition("?")[0] == own.partition("?")[0]:
            yield address
