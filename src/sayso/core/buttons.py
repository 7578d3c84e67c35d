"""Finding a pressed button. Its id starts with its message's place in the user's log, and ends with a secret."""

import hmac
import re
from collections.abc import Iterable

from sayso.core.entries import Entry, Sent
from sayso.core.messages import Action, Command, Message


def place_of(action_id: str) -> int:
    """Return the sequence number of the entry that would hold this button, or 0 if the id is malformed."""
    place = re.match(r"[0-9]{1,15}(?=-)", action_id)
    return int(place[0]) if place else 0


def message_in(entries: Iterable[Entry]) -> Message | None:
    return next((it.fact.message for it in entries if isinstance(it.fact, Sent)), None)


def action_in(entries: Iterable[Entry], action_id: str) -> Action | None:
    actions = (action for it in entries if isinstance(it.fact, Sent) for action in it.fact.message.actions)
    return next((it for it in actions if hmac.compare_digest(it.id.encode(), action_id.encode())), None)


def command_in(entries: Iterable[Entry], action_id: str) -> Command | None:
    action = action_in(entries, action_id)
    return action.command if action else None
