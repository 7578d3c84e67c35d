"""Spending, totalled. Currencies and modes are kept apart, so that nothing unlike is ever added."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple, TextIO

from sayso.core.spending import Charge

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Total(NamedTuple):
    user: str
    domain: str
    mode: str
    currency: str
    """Empty for charges of unknown size."""
    total: Decimal | None


def totals(user: str, charges: Iterable[Charge]) -> Iterator[Total]:
    sums: dict[tuple[str, str, str], Decimal] = defaultdict(Decimal)
    for charge in charges:
        amount = charge.amount
        sums[charge.domain, charge.mode, amount.currency if amount else ""] += amount.amount if amount else 0
    for (domain, mode, currency), total in sorted(sums.items()):
        yield Total(user, domain, mode, currency, total if currency else None)


def write_csv(rows: Iterable[Total], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(Total._fields)
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _as_text(cell: str) -> str:
    """Quote a cell such as "@ana", which a spreadsheet would run as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell
