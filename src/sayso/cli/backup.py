"""`sayso backup` and `sayso restore`."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sayso.channels.mcp import tokens
from sayso.channels.web import sessions
from sayso.cli.environment import read_settings
from sayso.cli.process import CommandError
from sayso.cli.records import existing_store
from sayso.core import entries as facts
from sayso.core.messages import Kind, Message
from sayso.scaffold.inbound import invitations
from sayso.scaffold.planning import transitions
from sayso.scaffold.turns import account_linking
from sayso.store import Store, StoreError, host_connections
from sayso.store.copying import copy
from sayso.store.database import Database
from sayso.store.identities import FEED
from sayso.store.keys import KEY_FILE, read_ring

_RESTORED = "Sayso was restored from a backup, so it may not know of anything that you booked or cancelled lately."


class _UnrestorableError(Exception):
    """The message says why, and ends with a full stop."""


def backup(path: Path) -> None:
    """Save a copy, whole or not at all and never over another file, and then rehearse restoring it."""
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
    home = read_settings().home
    try:
        with _ready_to_restore(path, home):
            print(f"Saved {path}. It cannot be read without {home / KEY_FILE}, so keep a copy of that, apart.")
    except _UnrestorableError as error:
        raise CommandError(f"Saved {path}, but it would NOT restore, so keep your earlier backups. {error}") from None


def restore(path: Path) -> None:
    settings = read_settings()
    if not (settings.home / KEY_FILE).exists():
        raise CommandError(f"First put the {KEY_FILE} that the backup was made with in {settings.home}.")
    try:
        with _ready_to_restore(path, settings.home) as saved, closing(settings.open_store()) as target:
            copy(saved.database, target.database)
            users = len(saved.users())
    except _UnrestorableError as error:
        raise CommandError(f"Nothing was restored. {error}") from None
    print(f"Restored {users} user{'s' * (users != 1)}, and voided every open card.")
    print("Invitations, browsers' sign-ins and MCP tokens are void too: `sayso user invite` and `token` make new ones.")
    print("So are calendar feeds and assistants' connections, which each user can make again.")
    if not (settings.home / "sayso.toml").exists():
        print(f"A backup holds no settings. Put your sayso.toml and .env, if any, in {settings.home} before starting.")


@contextmanager
def _ready_to_restore(backup: Path, home: Path) -> Iterator[Store]:
    """Verify and prepare a copy, so that the backup is untouched and no old card is ever live in a database."""
    ring = read_ring(home / KEY_FILE)
    with tempfile.TemporaryDirectory(dir=home) as folder, ExitStack() as stack:
        draft = Path(shutil.copyfile(backup, Path(folder, "restoring")))
        try:
            database = stack.enter_context(closing(Database.in_file(draft)))
            saved = Store(database, ring, lambda: datetime.now(UTC))
            _prepare(saved)
        except StoreError as error:
            raise _UnrestorableError(str(error).replace(str(draft), f"{backup} as a backup")) from None
        yield saved


def _prepare(saved: Store) -> None:
    """Void whatever may have been spent or revoked since the backup, which cannot know of that."""
    for user, _, fault in saved.verify(with_projections=False):
        if fault:
            raise _UnrestorableError(f"Its log does not verify: for {user}, {fault}.")
    if not saved.users():
        raise _UnrestorableError("It holds no users.")
    for user in saved.users():
        saved.rebuild(user)
        with saved.edit(user) as tx:
            tx.append(facts.Restored())
            transitions.void_all(tx, "the data was restored from a backup")
            host_connections.end_all(tx, "the data was restored from a backup")
            tx.append(facts.Sent(message=Message(kind=Kind.NOTICE, body=_RESTORED)))
    for kind in (invitations.INVITATION, invitations.SIGN_IN, sessions.CHANNEL, tokens.KIND, FEED):
        saved.identities.revoke_everyones(kind)
    account_linking.void_unfinished(saved)
