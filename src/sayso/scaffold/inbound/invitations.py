"""Who may talk to Sayso. Bookings spend the operator's money, so it is by invitation.

These functions block, so the event loop runs them as jobs of the store.
"""

import re
import secrets
from datetime import timedelta

from sayso.core import entries as facts
from sayso.scaffold.deps import Deps
from sayso.scaffold.inbound.inbox import Route
from sayso.scaffold.planning import transitions
from sayso.scaffold.render import overview
from sayso.store import Store, host_connections

INVITATION = "invitation"
INVITATION_LIFE = timedelta(days=7)
SIGN_IN = "sign-in link"
"""The kind of a code that users ask for themselves. It signs a browser in, and can link no chat."""
SIGN_IN_LIFE = timedelta(minutes=10)

_CODE = re.compile(r"\bsayso-[0-9a-f]{32}\b")
_STRANGERS_ARE_REMEMBERED = timedelta(days=30)


def invite(store: Store, user: str, *, local: bool = False) -> str:
    """Make a code that links one channel, once. It replaces any earlier one. The `local` user is the operator."""
    with store.edit(user) as tx:
        if not local and not tx.state.chat.welcome:
            tx.append(facts.Admitted(welcome=True))
    return _new_code(store, user, INVITATION, INVITATION_LIFE)


def sign_in_code(store: Store, user: str) -> str:
    """Make a code that signs one browser in. It replaces any earlier one."""
    return _new_code(store, user, SIGN_IN, SIGN_IN_LIFE)


def _new_code(store: Store, user: str, kind: str, life: timedelta) -> str:
    code = f"sayso-{secrets.token_hex(16)}"
    store.identities.revoke(user, kind)
    store.identities.bind(kind, code, user, life)
    return code


def disable(store: Store, user: str) -> None:
    """Shut a user out. Their bookings are still watched."""
    with store.edit(user) as tx:
        tx.append(facts.Admitted(welcome=False))
        transitions.void_all(tx, "the user was disabled")
        host_connections.end_all(tx, "the user was disabled")
    store.identities.revoke(user)


def code_in(text: str) -> str | None:
    found = _CODE.search(text)
    return found[0] if found else None


def join(store: Store, deps: Deps, code: str, channel: str, address: str | None) -> str | None:
    """Spend an invitation, and move the conversation to this channel. An address replaces their last one there."""
    if (user := store.identities.take(INVITATION, code)) is None:
        return None
    if address:
        store.identities.revoke(user, channel)
        store.identities.bind(channel, address, user)
    greet(store, deps, user, Route(channel, address))
    return user


def greet(store: Store, deps: Deps, user: str, route: Route) -> None:
    """Move the conversation to where an invitation has just been spent, and greet the user there."""
    with store.edit(user) as tx:
        route.enter(tx)
        tx.append(facts.Joined(channel=route.channel))
        tx.append(facts.Sent(message=overview.greeting(deps)))


def is_new_stranger(store: Store, channel: str, address: str) -> bool:
    """Say whether this stranger is writing for the first time. Each gets one refusal, and then silence."""
    if store.identities.owner(f"stranger {channel}", address) is not None:
        return False
    store.identities.bind(f"stranger {channel}", address, "", _STRANGERS_ARE_REMEMBERED)
    return True
