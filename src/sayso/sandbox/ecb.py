"""The European Central Bank's file of daily rates, always dated today. The rates are made up."""

import io
import zipfile

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

PER_EURO = {"USD": "1.1000", "JPY": "165.00", "GBP": "0.85000", "CHF": "0.9500", "AUD": "1.6500", "CAD": "1.5000"}


async def latest(request: Request) -> Response:
    today = request.app.state.clock()
    # As in the real file, a space follows each comma, and each line ends with one.
    rows = (["Date", *PER_EURO], [f"{today:%d %B %Y}", *PER_EURO.values()])
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("eurofxref.csv", "".join(", ".join(row) + ", \n" for row in rows))
    return Response(archive.getvalue(), media_type="application/zip")


ROUTES = [Route("/eurofxref.zip", latest)]
