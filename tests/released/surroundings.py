"""The released folders, and what they refer to outside themselves."""

from pathlib import Path

import httpx2

from sayso.calendars.download import Downloader
from tests.calendars.files import calendar, local

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/home"))
OWN_KEY = "cal_sandbox_key"
CALENDAR_ADDRESS = "https://calendar.example/private-0123/basic.ics"
SATURDAY_MORNINGS = calendar(local("20260613T0930", "20260613T1015", "RRULE:FREQ=WEEKLY"))


def serve_the_calendar(rig):
    """Serve it from memory, so that no host is ever looked up."""

    async def resolve(host):
        return ["127.0.0.1"]

    def answer(request):
        asked = f"https://{request.headers['host']}{request.url.path}"
        return httpx2.Response(200, text=SATURDAY_MORNINGS) if asked == CALENDAR_ADDRESS else httpx2.Response(404)

    downloader = Downloader(transport=lambda: httpx2.MockTransport(answer), resolve=resolve, allow_private=True)
    rig.app.deps.calendars.downloader = downloader
