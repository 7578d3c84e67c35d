"""Who sleeps in which room. LiteAPI prices each room for its own guests, so the party must be split."""

from dataclasses import dataclass, field

from sayso.domains.stay import CHILDREN, GUESTS, ROOMS
from sayso.kit import Term, Values


@dataclass
class Occupancy:
    adults: int
    children: list[int] = field(default_factory=list)
    """Their ages."""

    def __str__(self) -> str:
        adults = "1 adult" if self.adults == 1 else f"{self.adults} adults"
        return ", ".join([adults, *(f"a child aged {age}" if age else "a baby under 1" for age in self.children)])


def split(values: Values) -> list[Occupancy]:
    """Spread the adults evenly, then put each child, youngest first, in the room that has the fewest people."""
    each, over = divmod(values[GUESTS], values[ROOMS])
    rooms = [Occupancy(each + (number < over)) for number in range(values[ROOMS])]
    for age in sorted(values[CHILDREN]):
        min(rooms, key=lambda room: room.adults + len(room.children)).children.append(age)
    return rooms


def as_terms(values: Values) -> tuple[Term, ...]:
    """Put the split on the card, since it is ours and the price depends on it."""
    rooms = split(values) if values[ROOMS] > 1 else []
    return tuple(Term(label=f"In room {number}", text=str(room)) for number, room in enumerate(rooms, start=1))
