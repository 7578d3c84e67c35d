"""Reads "7 or 8pm on Friday" as each of its times, so that the user is asked which."""

from collections.abc import Sequence
from types import UnionType

from .combine import combine
from .grammar import Piece, Until, parts_of
from .parts import DayPart, Days, Exact, Hours, Part, Setting, Shift, Unreadable, Weekday
from .readings import Readings

_DAY = Days | Weekday | Shift | Exact


def read_alternatives(pieces: Sequence[Piece | Until], setting: Setting) -> Readings:
    cuts = [index for index, piece in enumerate(pieces) if isinstance(piece, Until)]
    first, last = parts_of(pieces[: cuts[0]], setting), parts_of(pieces[cuts[0] :], setting)
    if len(cuts) > 1 or not any(_of(kind, first) and _of(kind, last) for kind in (_DAY, Hours | DayPart)):
        raise Unreadable("That names more than one time, and I need just one.")
    one, other = combine(_with(first, last), setting), combine(_with(last, first), setting)
    return Readings(one.options + other.options, one.assumed or other.assumed, one.problem or other.problem)


def _with(own: list[Part], other: list[Part]) -> list[Part]:
    """Lend each side the days or hours that were said only once."""
    lent = [] if _of(_DAY, own) else _of(_DAY, other)
    if _of(Weekday, own) and _of(Weekday, other) and not _of(Days, own):  # Monday or Tuesday next week
        lent += [part for part in other if isinstance(part, Days) and len(part.options[0]) > 1]
    if not _of(Hours | DayPart | Exact, own):
        lent += _of(Hours | DayPart, other)
    return own + lent


def _of(kind: type | UnionType, parts: list[Part]) -> list[Part]:
    return [part for part in parts if isinstance(part, kind)]
