"""Checks a step's offers against the user's own calendar."""

from sayso.calendars.reader import Reading
from sayso.core.busy import CALENDAR
from sayso.scaffold.unit_of_work import UnitOfWork


async def read_calendar(work: UnitOfWork, *, afresh: bool = False) -> Reading | None:
    """Read the user's calendar, if they have given one."""
    if CALENDAR not in work.state.chat.secrets:
        return None
    address = await work.store.read_secrets(lambda _, own: own.get(CALENDAR))
    zone = work.state.chat.local_zone
    return await work.deps.calendars.read(work.user, address, zone, afresh=afresh) if address else None
