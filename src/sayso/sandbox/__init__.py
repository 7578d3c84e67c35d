"""Stand-ins that speak each provider's HTTP, with faults to arm and a ledger of every write they receive.

Nothing here imports the rest of Sayso. The stand-ins follow the providers' documentation rather than our adapters,
so that a mistake in an adapter shows up as a refusal.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from starlette.applications import Starlette


def utc_now() -> datetime:
    return datetime.now(UTC)


def create_app(state: Path | None = None, clock: Callable[[], datetime] = utc_now) -> "Starlette":
    """Build the sandbox. `state` is a SQLite file that survives restarts; None keeps everything in memory."""
    from sayso.sandbox.app import assemble  # slow to import, and many commands never need it

    return assemble(state, clock)
