"""`sayso log verify` and `sayso log rebuild`."""

import json
from pathlib import Path

from sayso.cli.process import CommandError
from sayso.cli.records import existing_store
from sayso.core.errors import UnreadableError
from sayso.core.text import one_line
from sayso.store.chain import Head


def verify(against: Path | None, save: Path | None) -> None:
    earlier = _read_heads(against) if against else {}
    with existing_store() as store:
        heads = store.heads() if store else {}
        chains = list(store.verify(earlier=earlier)) if store else [(user, 0, "it is gone") for user in earlier]
    if not chains:
        print("There is nothing in the log yet.")
    for user, length, fault in chains:
        print(one_line(f"{user}: BROKEN: {fault}" if fault else f"{user}: intact, {length:,} entries"))
    if broken := [f"for {user}, {fault}" for user, _, fault in chains if fault]:
        raise CommandError(f"The log does not verify: {broken[0]}.")
    if save:
        save.write_text(json.dumps({user: [head.seq, head.hash.hex()] for user, head in heads.items()}, indent=1))


def rebuild() -> None:
    """Rebuild every user's projections. One whose log is broken does not keep the others from it."""
    failures = []
    with existing_store() as store:
        if store is None or not store.users():
            print("There is nothing in the log yet.")
            return
        for user in store.users():
            try:
                store.rebuild(user)
                print(f"{user}: rebuilt")
            except UnreadableError as error:
                failures.append(error)
                print(one_line(f"{user}: NOT REBUILT: {error}"))
    if failures:
        raise CommandError(str(failures[0]))


def _read_heads(path: Path) -> dict[str, Head]:
    try:
        return {user: Head(int(seq), bytes.fromhex(mac)) for user, (seq, mac) in json.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError):
        raise CommandError(f"{path} is not a file written by `sayso log verify --save`.") from None
