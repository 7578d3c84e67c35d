"""What a user has typed lately. It is read from the log, so that no history is kept in plain text."""

from sayso.core.entries import Received
from sayso.store import Store

_ENTRIES_READ = 1000  # bounds the cost at start-up, however long the log


def lately_typed(store: Store, user: str) -> list[str]:
    """List the texts oldest first, each once, at the place where it was last typed."""
    last = store.state(user).seq
    entries = store.entries(user, range(max(last - _ENTRIES_READ, 0) + 1, last + 1))
    texts = [entry.fact.text for entry in entries if isinstance(entry.fact, Received) and entry.fact.text]
    return list(dict.fromkeys(reversed(texts)))[::-1]
