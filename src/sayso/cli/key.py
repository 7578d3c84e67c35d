"""`sayso key rotate`."""

from contextlib import closing

from sayso.cli.environment import read_settings
from sayso.cli.process import CommandError
from sayso.cli.records import existing_store
from sayso.service.runner.embedded import is_taken_by_us, owners_lock
from sayso.store import jobs
from sayso.store.keys import KEY_FILE, add_key


def rotate() -> None:
    """Add a master key, and move the data on to it. No worker may be running, since each holds the old ring."""
    settings = read_settings()
    path = settings.home / KEY_FILE
    with existing_store() as store:
        if store is None:
            raise CommandError("There is no data yet, and so no key to rotate.")
        is_shared = store.database.is_shared
        lock = owners_lock(settings.home)
        if jobs.has_workers(store.database) if is_shared else not is_taken_by_us(lock):
            lapse = f" One that was killed counts for {jobs.SILENT_WORKER_SECONDS} seconds more." if is_shared else ""
            raise CommandError(f"Sayso is running: stop every server and chat, then rotate the key.{lapse}")
        try:
            add_key(path)
            with closing(settings.open_store()) as rotated:  # opening it with the longer ring rewraps it
                rotated.database.leave_no_copies()
        finally:
            lock.release()
    print(f"Added a key to {path}, and moved all data on to it. Keep the whole file: its old keys verify the log.")
    print(f"Replace your saved copy of it{', and the one on every other machine,' if is_shared else ''} now.")
    print("Whoever has an old key and an earlier backup can still read what they hold, and users' keys are unchanged.")
