"""`sayso key rotate`."""

from contextlib import closing

from sayso.cli.environment import read_settings
from sayso.cli.process import CommandError
from sayso.cli.records import existing_store
from sayso.service.ownership import MONITOR, ownership_of
from sayso.store.keys import KEY_FILE, add_key
from sayso.store.leases import LIFE_SECONDS


def rotate() -> None:
    """Add a master key, and move the data on to it. It holds the monitor's role, which shows that no worker runs."""
    settings = read_settings()
    path = settings.home / KEY_FILE
    with existing_store() as store:
        if store is None:
            raise CommandError("There is no data yet, and so no key to rotate.")
        is_shared = store.database.is_shared
        ownership = ownership_of(store, settings.home, [MONITOR])
        ownership.keep_up()
        if not ownership.holds(MONITOR):
            lapse = f" One that was killed counts for {LIFE_SECONDS} seconds more." if is_shared else ""
            raise CommandError(f"Sayso is running: stop every server and chat, then rotate the key.{lapse}")
        try:
            add_key(path)
            with closing(settings.open_store()) as rotated:  # opening it with the longer ring rewraps it
                rotated.database.leave_no_copies()
        finally:
            ownership.give_up()
    print(f"Added a key to {path}, and moved all data on to it. Keep the whole file: its old keys verify the log.")
    print(f"Replace your saved copy of it{', and the one on every other machine,' if is_shared else ''} now.")
    print("Whoever has an old key and an earlier backup can still read what they hold, and users' keys are unchanged.")
