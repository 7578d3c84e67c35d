"""WhatsApp accepts a message first, and may say only later that it failed. By then it has left the outbox."""

import hmac
import logging
import re

from sayso.channels.chats import layout
from sayso.channels.whatsapp.api import MOMENTARY, WINDOW_CLOSED, Number, describe
from sayso.channels.whatsapp.events import Failure
from sayso.channels.whatsapp.window import Window
from sayso.core import entries as facts
from sayso.scaffold.deps import Deps
from sayso.scaffold.planning import transitions
from sayso.store import Store

_FAILURES_RECALLED = 500

logger = logging.getLogger(__name__)


def tracker(number: Number, user: str, seq: int) -> str:
    """Goes with a message and returns in its statuses. It names no user, and fits no other user's log."""
    mac = hmac.digest(number.app_secret.get_secret_value().encode(), f"tracker {seq} {user}".encode(), "sha256")
    return f"{seq}-{mac.hex()[:16]}"


def take(store: Store, deps: Deps, number: Number, user: str, failure: Failure) -> None:
    closed = failure.code == WINDOW_CLOSED
    reason = "WhatsApp did not deliver it" if failure.code is None else describe(failure.code)
    if closed:
        Window(store, deps.clock, user).note_closed(failure.at)
    else:
        logger.warning("%s was not told something: %s.", user, reason)
    seq = int(place[0]) if (place := re.match(r"[0-9]{1,15}", failure.tracker)) else 0
    if failure.tracker != tracker(number, user, seq):
        return
    for entry in store.entries(user, [seq]):
        if not isinstance(sent := entry.fact, facts.Sent):
            continue
        with store.edit(user) as tx:
            # Statuses are repeated, and each part of a split message has its own.
            known = store.latest(user, _FAILURES_RECALLED, kinds=[facts.NotTold.kind])
            if any(isinstance(it.fact, facts.NotTold) and it.fact.message == seq for it in known):
                return
            card = sent.message.confirm
            overtaken = sent.message.asks and not tx.state.chat.is_in_focus(seq)
            tx.append(facts.NotTold(message=seq, reason=reason))
            # The copy is dated, so there is only one more try.
            worth_a_retry = failure.code in MOMENTARY and not (card or overtaken or sent.message.is_delayed)
            if closed or worth_a_retry:
                again = layout.dated(sent.message, entry.at, tx.state.chat.local_zone)
                tx.append(facts.Sent(message=again, prompted=False))
            elif card and (step := tx.state.step(card.step)) and step.proposal and step.proposal.id == card.proposal:
                transitions.void(tx, step.id, "its card was not delivered whole")  # its buttons may have arrived alone
