"""Reading a seat map, and choosing a party's seats from it."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from sayso.domains.flight_text import POSITIONS, TOGETHER, SeatWish
from sayso.providers.duffel.flights import schemas
from sayso.providers.duffel.flights.party import Member

WINDOW, AISLE, MIDDLE = POSITIONS


class NoSeatError(Exception):
    """The wish cannot be met on this flight. Its text is a clause that says why."""


class Seat(NamedTuple):
    number: str
    positions: tuple[str, ...]
    section: int
    is_by_an_exit: bool
    is_restricted: bool
    disclosures: tuple[str, ...]
    services: dict[str, schemas.SeatService]
    """By passenger. A seat with none is taken."""

    def takes(self, member: Member) -> bool:
        return member.id in self.services and (member.may_sit_by_an_exit or not self.is_by_an_exit)

    def __str__(self) -> str:
        about = ", ".join((*self.positions, *(("exit row",) if self.is_by_an_exit else ())))
        return f"{self.number} ({about})" if about else self.number


Row = list[Seat | None]
"""From one window to the other. None stands for whatever is not a seat."""


def rows_of(seat_map: schemas.SeatMap, currency: str) -> list[Row]:
    """Read a map. A seat that is priced in another currency than the fare cannot be paid for with it."""
    rows = []
    for cabin in seat_map.cabins:
        follows_an_exit = False
        for row in cabin.rows:
            rows.append(list(_read_row(row, currency, follows_an_exit=follows_an_exit)))
            follows_an_exit = any(it.type == "exit_row" for section in row.sections for it in section.elements)
    return rows


def choose(rows: list[Row], wish: SeatWish, party: Sequence[Member], held: Sequence[str]) -> list[Seat]:
    """Return a seat for each of the party, in order. Those `held`, from the last card, stay while all are free."""
    if wish.numbers:
        return _numbered(rows, wish.numbers, party)
    suitable = [seats for run in _runs(rows, len(party)) for seats in _arranged(run, wish) if _are_free(seats, party)]
    if not suitable:
        raise NoSeatError(_none_free(wish, len(party)))

    def drawbacks(seats: list[Seat]) -> tuple[bool, bool, int, Decimal]:
        is_new = [it.number for it in seats] != list(held)
        has_conditions = any(it.is_by_an_exit or it.is_restricted for it in seats)
        return is_new, has_conditions, len({it.section for it in seats}), cost(seats, party)

    return min(suitable, key=drawbacks)  # of equals, the furthest forward


def cost(seats: Sequence[Seat], party: Sequence[Member]) -> Decimal:
    return sum((seat.services[it.id].total_amount for seat, it in zip(seats, party, strict=True)), Decimal())


def _read_row(row: schemas.SeatRow, currency: str, *, follows_an_exit: bool) -> Iterator[Seat | None]:
    for section, part in enumerate(row.sections):
        for place, element in enumerate(part.elements):
            if element.designator is None:
                yield None
                continue
            disclosures = tuple(element.disclosures or ())
            yield Seat(
                number=element.designator.upper().lstrip("0"),
                positions=_positions(row, section, place),
                section=section,
                is_by_an_exit=follows_an_exit or "exit" in " ".join((element.name or "", *disclosures)).casefold(),
                is_restricted=element.type != "seat",
                disclosures=disclosures,
                services={
                    it.passenger_id: it for it in element.available_services or () if it.total_currency == currency
                },
            )


def _positions(row: schemas.SeatRow, section: int, place: int) -> tuple[str, ...]:
    """Duffel does not name them, so they follow from the layout. A seat beside an empty space may have none."""
    elements = row.sections[section].elements
    sides = []
    for step, outermost in ((-1, 0), (1, len(row.sections) - 1)):
        if not 0 <= place + step < len(elements):
            sides.append(WINDOW if section == outermost else AISLE)
        elif elements[place + step].designator:
            sides.append(MIDDLE)
    return (MIDDLE,) if sides == [MIDDLE, MIDDLE] else tuple(it for it in (WINDOW, AISLE) if it in sides)


def _numbered(rows: list[Row], numbers: Sequence[str], party: Sequence[Member]) -> list[Seat]:
    """Give all of them or none, so that a party is not split."""
    by_number = {seat.number: seat for row in rows for seat in row if seat}
    for number, member in zip(numbers, party, strict=False):
        if number not in by_number:
            raise NoSeatError(f"there is no seat {number} in your cabin")
        if member.id not in by_number[number].services:
            raise NoSeatError(f"{number} is taken")
        if not by_number[number].takes(member):
            raise NoSeatError(f"{number} is in an exit row, where no child or adult with a baby may sit")
    if len(numbers) != len(party):
        raise NoSeatError(f"the airline counts {len(party)} of you as needing a seat")
    return [by_number[number] for number in numbers]


def _runs(rows: list[Row], size: int) -> Iterator[list[Seat]]:
    """Yield every run of seats side by side. One crosses an aisle only if its row has no room for it otherwise."""
    for row in rows:
        stretches = (row[start : start + size] for start in range(len(row) - size + 1))
        runs = [list(filter(None, stretch)) for stretch in stretches if all(stretch)]
        yield from [run for run in runs if run[0].section == run[-1].section] or runs


def _arranged(run: list[Seat], wish: SeatWish) -> Iterator[list[Seat]]:
    """Yield the run with a seat of the position wished for first, and the others from the nearest to that."""
    for place, seat in enumerate(run):
        if wish.kind == TOGETHER or wish.kind in seat.positions:
            yield [it for _, it in sorted(enumerate(run), key=lambda pair: abs(pair[0] - place))]


def _are_free(seats: list[Seat], party: Sequence[Member]) -> bool:
    return all(seat.takes(member) for seat, member in zip(seats, party, strict=True))


def _none_free(wish: SeatWish, size: int) -> str:
    if size == 1:
        return "no seat is free" if wish.kind == TOGETHER else f"no {wish.kind} seat is free"
    return f"no {size} seats side by side are free" + ("" if wish.kind == TOGETHER else f" with one {wish.kind} seat")
