"""A plug-in that makes the mistakes which the scaffold must survive, and the provider that it talks to.

Its offer's key lacks the time, and its `send` lets the refusal of a read escape after the booking is made.
"""

import json
from datetime import datetime, timedelta

import httpx2

from sayso import kit
from sayso.scaffold.adapter_calls.context import SCOPE_HEADER
from sayso.service.plugins import plug_ins, usable
from tests.rig import call

DAY = kit.WindowField(name="day", label="Day", question="Which day?", description="When.", span="date")
TOUR = kit.Domain(name="tour", description="A tour.", fields=(DAY,), examples=(), sample={}, propose_best=True)
READS_PER_HOUR = 10
PRICE, AT_THE_DOOR = kit.Money.of(10, "USD"), kit.Money.of(15, "USD")
SATURDAY = call("find_tour", then="propose", day="Saturday")


class Account(kit.Account):
    url: str


async def ask(call, method, path, body=None):
    send = call.http.write if method == "POST" else call.http.read
    response = await send(kit.Request(method, call.account.url + path, json=body))
    if not response.ok:
        raise (kit.Refusal if response.status < 500 else kit.ProviderError)(kit.Failure.INVALID, "it said no")
    return response.json()


async def search(call):
    slot = await ask(call, "GET", f"/next/{call.values[DAY].day}")
    start = datetime.fromisoformat(slot["start"])
    offer = kit.Offer(
        key="the walking tour",
        title=slot["title"],
        price=kit.Price.exactly(PRICE),
        due_later=slot.get("due_later", AT_THE_DOOR),
        itinerary=(kit.Occasion(starts_at=start, ends_at=start + timedelta(hours=2), zone="UTC"),),
        private={"token": slot["token"]},
    )
    return kit.Offers(items=(offer,))


async def quote(call, _offer):
    return (await search(call)).items[0]


async def send(call, offer, attempt):
    await ask(call, "POST", "/bookings", {"key": attempt.key, "start": offer.itinerary[0].starts_at.isoformat()})
    return as_booking(await ask(call, "GET", f"/bookings/{attempt.key}"))


async def look_up(call, _offer, attempt):
    return kit.Lookup(found=tuple(map(as_booking, await ask(call, "GET", f"/search/{attempt.key}"))))


async def track(call):
    return as_booking(await ask(call, "GET", f"/track/{call.booked.reference}"))


def as_booking(made):
    over_at = datetime.fromisoformat(made["start"])
    return kit.Booking(reference=made["key"], status="on", stage=kit.Stage.BOOKED, summary="It's on.", over_at=over_at)


BOOK = kit.Mutation(search=search, quote=quote, send=send, look_up=look_up, action_class=kit.ActionClass.IRREVERSIBLE)
TOURS = kit.Adapter(
    name="tours",
    title="Tours",
    domain=TOUR,
    account=Account,
    sandbox=lambda url: Account(mode=kit.Mode.SANDBOX, url=f"{url}/tours", reads_per_hour=READS_PER_HOUR),
    mutations={"book": BOOK},
    track=track,
    phases={"on": kit.Phase(stale_after=timedelta(hours=6))},
)


def with_the_bundled():
    return [*usable(plug_ins()), TOURS]


class Guide:
    """The provider. It stands in front of the sandbox, and keeps its own record of what it was sent."""

    def __init__(self, clock=datetime.now):
        self.bookings, self.cookies_seen, self.tracked_at, self.clock = {}, [], [], clock
        self.days_late, self.hides_bookings, self.slot = 0, False, {"title": "Old Town", "token": "t"}

    async def __call__(self, request, forward):
        if not request.url.path.startswith("/tours"):
            return await forward(request)
        self.cookies_seen += request.headers.get_list("cookie")
        status, body = self.answer(request, *request.url.path.split("/")[2:])
        headers = {"content-type": "application/json", "set-cookie": f"user={request.headers[SCOPE_HEADER]}; Path=/"}
        return httpx2.Response(status, content=json.dumps(body), headers=headers)

    def answer(self, request, kind, name=None):
        if kind == "next":
            start = datetime.fromisoformat(f"{name}T14:00Z") + timedelta(days=self.days_late)
            return 200, self.slot | {"start": start.isoformat()}
        if request.method == "POST":
            made = json.loads(request.content)
            self.bookings[made["key"]] = made
            return 200, {}
        if kind == "search":
            return 200, [self.bookings[name]] if name in self.bookings else []
        if kind == "track":
            self.tracked_at.append(self.clock())
        return (403, {}) if self.hides_bookings and kind == "bookings" else (200, self.bookings[name])
