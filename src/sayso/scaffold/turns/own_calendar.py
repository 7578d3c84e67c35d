"""Takes, reports on and drops the address of a user's own calendar."""

from sayso.core.busy import CALENDAR
from sayso.core.messages import Message
from sayso.scaffold.planning import clashes
from sayso.scaffold.render import own_calendar
from sayso.scaffold.turns.own_keys import WRAPPING, is_off, keep_secret
from sayso.scaffold.unit_of_work import UnitOfWork


async def command(work: UnitOfWork, words: str) -> Message:
    """Carry out what follows /calendar, and return the reply. An address is kept only once it has been read."""
    if is_off(words):
        await work.edit(lambda _, tx: keep_secret(tx, CALENDAR, None))
        return own_calendar.DROPPED
    if not words:
        reading = await clashes.read_calendar(work, afresh=True)
        return own_calendar.standing(reading, work.now) if reading else own_calendar.NONE
    address = _address_in(words)
    reading = await work.deps.calendars.read(work.user, address, work.state.chat.local_zone, afresh=True)
    if reading.problem:
        return own_calendar.not_saved(reading.problem, has_another=CALENDAR in work.state.chat.secrets)
    await work.edit(lambda _, tx: keep_secret(tx, CALENDAR, address))
    return own_calendar.saved(reading, work.now, is_encrypted=not address.lower().startswith("http:"))


def _address_in(words: str) -> str:
    """Pick the address out of words such as "add <ADDRESS>, please"."""
    addresses = [word for word in words.split() if "/" in word]
    return addresses[0].rstrip(".,").strip(WRAPPING) if len(addresses) == 1 else words
