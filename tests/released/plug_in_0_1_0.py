from typing import Any

from pydantic import SecretStr

from sayso import kit
from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Offers, Request, Response

DOG = kit.TextField(name="dog", label="Dog", question="What is your dog's name?", description="Its name.")
KG = kit.CountField(name="kg", label="Weight (kg)", question="How many kg?", description="", most=120, units=("kg",))
DAY = kit.WindowField(name="day", label="Day", question="Which day?", description="When.", span="date")
GROOMING = kit.Domain(
    name="grooming",
    description="A wash and trim for a dog.",
    fields=(DOG, KG, DAY),
    examples=("Get my dog groomed on Saturday",),
    nouns=("groomed", "groomer", "groom"),
    sample={"dog": "Rex", "kg": "12", "day": "Saturday"},
    propose_best=True,
)


class Salon(kit.Account):
    url: str
    api_key: SecretStr


async def ask(call: kit.Call[Salon], path: str, query: dict[str, str], body: object = None) -> Any:
    headers = {"x-api-key": call.account.api_key.get_secret_value()}
    request = Request("POST" if body else "GET", call.account.url + path, headers, query, body)
    response = await (call.http.write if body else call.http.read)(request)
    if response.status == 422:  # its only answer that promises that nothing changed
        raise kit.Refusal(Failure.INVALID, response.json()["error"])
    if not response.ok:
        raise kit.ProviderError(Failure.OUTAGE, f"it answered HTTP {response.status}")
    return response.json()


async def search(call: kit.Call[Salon]) -> Offers:
    rate = await ask(call, "/price", {"kg": str(call.values[KG])})
    price = kit.Price.exactly(kit.Money.of(rate["usd"], "USD"))
    return Offers(items=(Offer(key="full", title="Wash and trim", price=price),))


async def quote(call: kit.Call[Salon], offer: Offer) -> Offer:
    return (await search(call)).items[0]


async def send(call: kit.Call[Salon], offer: Offer, attempt: Attempt) -> Booking:
    visit = {"ref": attempt.key, "dog": call.values[DOG], "kg": call.values[KG], "day": str(call.values[DAY].day)}
    return as_booking(call, await ask(call, "/visits", {}, visit))


async def look_up(call: kit.Call[Salon], offer: Offer, attempt: Attempt) -> Lookup:
    return Lookup(found=tuple(as_booking(call, it) for it in await ask(call, "/visits", {"ref": attempt.key})))


def as_booking(call: kit.Call[Salon], visit: dict[str, Any]) -> Booking:
    summary, end = f"Bring {visit['dog']} in by 10 am.", call.values[DAY].end
    return Booking(reference=visit["id"], status="booked", stage=kit.Stage.BOOKED, summary=summary, over_at=end)


VISITS: list[dict[str, Any]] = []


def stand_in(request: Request) -> Response:
    if request.url.endswith("/price"):
        return Response.of({"usd": 40 + int(request.query["kg"])})
    if request.method == "GET":
        return Response.of([visit for visit in VISITS if visit["ref"] == request.query["ref"]])
    if request.json["kg"] > 40:
        return Response.of({"error": "Dogs over 40 kg are above our weight limit"}, 422)
    VISITS.append(request.json | {"id": f"G-{request.json['ref'][-6:]}"})
    return Response.of(VISITS[-1], 201)


BOOK = kit.Mutation(search=search, quote=quote, send=send, look_up=look_up, action_class=kit.ActionClass.IRREVERSIBLE)
SUDS = kit.Adapter(
    name="suds",
    title="Suds Salon",
    domain=GROOMING,
    account=Salon,
    sandbox=lambda url: Salon(mode=kit.Mode.SANDBOX, url=url, api_key=SecretStr("suds-key-7c41e9b2")),
    stand_in=stand_in,
    mutations={"book": BOOK},
)
