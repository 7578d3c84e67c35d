"""The European Central Bank's daily reference rates."""

import csv
import io
import zipfile
from datetime import UTC, datetime
from decimal import Decimal

from sayso.core.spending import Rates
from sayso.kit import Failure, Http, ProviderError, Request

URL = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref.zip"

_LARGEST_TABLE_BYTES = 100_000


async def fetch(http: Http, url: str, source: str) -> Rates:
    response = await http.read(Request("GET", url))
    if not response.ok:
        raise ProviderError(Failure.OUTAGE, detail=f"it answered HTTP {response.status}")
    try:
        with zipfile.ZipFile(io.BytesIO(response.content)) as archive, archive.open(archive.namelist()[0]) as table:
            lines = table.read(_LARGEST_TABLE_BYTES).decode().splitlines()
        row = next(csv.DictReader(lines, skipinitialspace=True))
        day = datetime.strptime(row.pop("Date"), "%d %B %Y").replace(tzinfo=UTC).date()
        rates = {code: Decimal(rate) for code, rate in row.items() if code and rate not in ("", "N/A")}
        return Rates(day=day, source=source, per_euro={code: rate for code, rate in rates.items() if rate > 0})
    except (ValueError, LookupError, ArithmeticError, TypeError, StopIteration, zipfile.BadZipFile) as error:
        raise ProviderError(Failure.UNREADABLE, "its rates could not be read") from error
