"""Keeping the data safe: verifying the log, backing it up, and restoring it."""

import json
import os
import shutil
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sayso.cli.environment import read_settings
from sayso.cli.process import CommandError
from sayso.cli.reading import existing_store
from sayso.core import entries as facts
from sayso.core.messages import Kind, Message
from sayso.core.text import one_line
from sayso.scaffold import steps
from sayso.store import Store, StoreError
from sayso.store.chain import Head
from sayso.store.copying import copy
from sayso.store.database import Database
from sayso.store.keys import read_master_key
from sayso.store.store import KEY_FILE

_RESTORED = "Sayso was restored from a backup, so it may not know of anything that you booked or cancelled lately."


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


def backup(path: Path) -> None:
    """Whole or not at all, and never over another file."""
    if path.exists():
        raise CommandError(f"{path} already exists: name a new file.")
    if not os.access(path.parent, os.W_OK):
        raise CommandError(f"Cannot save {path}: {path.parent} is not a folder that can be written to.")
    with existing_store() as store, tempfile.TemporaryDirectory(dir=path.parent) as folder:
        if store is None:
            raise CommandError("There is nothing to back up yet.")
        with closing(Database.in_file(draft := Path(folder, "backup"))) as target:
            copy(store.database, target)
        draft.rename(path)
    print(f"Saved {path}. It cannot be read without {read_settings().home / KEY_FILE}, so keep a copy of that, apart.")


def restore(path: Path) -> None:
    settings = read_settings()
    if not (settings.home / KEY_FILE).exists():
        raise CommandError(f"First put the {KEY_FILE} that the backup was made with in {settings.home}.")
    master = read_master_key(settings.home / KEY_FILE)
    # It is prepared on a copy, so that the backup is untouched and no card is ever live in the restored database.
    with tempfile.TemporaryDirectory(dir=settings.home) as folder:
        draft = Path(shutil.copyfile(path, Path(folder, "restoring")))
        with closing(Store(_opened(draft, path), master, lambda: datetime.now(UTC))) as saved:
            if broken := [f"for {user}, {fault}" for user, _, fault in saved.verify() if fault]:
                raise CommandError(f"Nothing was restored, as the backup does not verify: {broken[0]}.")
            if not (users := saved.users()):
                raise CommandError(f"{path} holds no users, so it is not a backup.")
            for user in users:
                _start_afresh(saved, user)
            with closing(settings.open_store()) as target:
                copy(saved.database, target.database)
    print(f"Restored {len(users)} user{'s' * (len(users) != 1)}, and voided every open card.")
    if not (settings.home / "sayso.toml").exists():
        print(f"A backup holds no settings. Put your sayso.toml and .env, if any, in {settings.home} before starting.")


def _opened(draft: Path, backup: Path) -> Database:
    try:
        return Database.in_file(draft)
    except StoreError as error:
        raise CommandError(str(error).replace(str(draft), f"{backup} as a backup")) from None


def _start_afresh(store: Store, user: str) -> None:
    """A card that was open then may have been confirmed since, so it must not be confirmed again."""
    with store.edit(user) as tx:
        tx.append(facts.Restored())
        steps.void_all(tx, "the data was restored from a backup")
        tx.append(facts.Sent(message=Message(kind=Kind.NOTICE, body=_RESTORED)))


def _read_heads(path: Path) -> dict[str, Head]:
    try:
        return {user: Head(int(seq), bytes.fromhex(mac)) for user, (seq, mac) in json.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError):
        raise CommandError(f"{path} is not a file written by `sayso log verify --save`.") from None
