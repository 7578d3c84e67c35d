"""Picks one plan's thread out of a log: its own entries, what led to them, and the failures that cut it short."""

from collections.abc import Iterable

from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.store import Store


def thread_of(plan_id: str, entries: Iterable[Entry]) -> list[Entry]:
    """Return a plan's thread, from a whole log or any part of one that holds it."""
    log = {entry.seq: entry for entry in entries}
    own = {seq for seq, entry in log.items() if entry.fact.about() == plan_id}
    reached = set(own)
    for seq in own:
        entry = log[seq]
        while entry.cause in log and entry.cause not in reached and not _ends_another_matter(log[entry.cause]):
            entry = log[entry.cause]
            reached.add(entry.seq)
    reached |= {seq for seq, entry in log.items() if entry.cause in own and _is_failure(entry)}
    return [log[seq] for seq in sorted(reached) if log[seq].fact.about() in (plan_id, None)]


def entries_around(store: Store, user: str, plan_id: str) -> list[Entry]:
    """Read enough for `thread_of`, without reading the whole log."""
    found = {entry.seq: entry for entry in store.plan_entries(user, plan_id)}
    wanted = {seq + 1 for seq in found} | {entry.cause for entry in found.values() if entry.cause}
    while fresh := store.entries(user, wanted - found.keys()):
        found |= {entry.seq: entry for entry in fresh}
        wanted = {entry.cause for entry in fresh if entry.cause}
    return list(found.values())


def _ends_another_matter(entry: Entry) -> bool:
    """Say whether an entry is another plan's message. A card may follow a receipt whose yes was not about it."""
    return isinstance(entry.fact, facts.Sent) and entry.fact.about() is not None


def _is_failure(entry: Entry) -> bool:
    return isinstance(entry.fact, facts.Faulted | facts.ModelFailed)


def plan_that_saved(request_id: str, entries: Iterable[Entry]) -> str | None:
    """Find the plan in which a watch, a repeat or a reminder was last saved."""
    edits = (entry.fact for entry in entries if isinstance(entry.fact, facts.Edited))
    saving = [fact.about() for fact in edits if any(item.id == request_id for item in fact.edit.add)]
    return saving[-1] if saving else None
