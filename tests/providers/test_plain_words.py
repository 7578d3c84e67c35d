"""However a provider fails, the user reads plain words, and the log keeps what an operator needs."""

import re

import httpx2
import pytest

from sayso.kit import Failure, ProviderError
from sayso.sandbox.faults import Fault
from tests.checks.grooming import booking_with
from tests.providers.doing import later
from tests.rig import Rig, call, ride

TECHNICAL = re.compile(r"HTTP|\w_\w|[a-z][A-Z][a-z]+[A-Z]|\w(Error|Exception)|\.toml|[Tt]oken|[0-9a-f]{8}-|[{}<>]")
REQUESTS = {
    "uber": ride(dropoff="home"),
    "lyft": ride(dropoff="home", provider="lyft"),
    "flight": call("find_flight", then="cheapest", origin="JFK", destination="ORD", depart="June 20"),
    "seat": call("find_flight", then="cheapest", origin="JFK", destination="ORD", depart="June 20", seat="window"),
    "stay": call("find_stay", then="cheapest", near="Boston", check_in="June 20", check_out="1 night"),
    "liteapi": call(
        "find_stay", then="cheapest", near="Boston", check_in="June 20", check_out="1 night", provider="liteapi"
    ),
    "table": call("find_table", then="cheapest", time="Saturday at 7pm", party=2, cuisine="french"),
    "service": call("find_service", then="cheapest", service="leak repair", when="Friday", address="home"),
    "appointment": call("find_appointment", then="cheapest", specialty="dentist", when="next week"),
    "meeting": call("find_meeting", then="cheapest", link="https://cal.com/sample/review", when="Friday"),
}
RIDES, DUFFEL, VISITS = ("uber", "lyft"), ("flight", "stay"), ("table", "service", "appointment", "meeting")
STRIKES = {
    **dict.fromkeys(("outage", "lost-answer"), tuple(REQUESTS)),
    **dict.fromkeys(("rate-limit", "lost-request"), ("uber", "appointment")),
    **dict.fromkeys(("surge", "declined-payment", "fare-expired"), (*RIDES, "flight", "liteapi")),
    **dict.fromkeys(("no-cars", "driver-cancels", "no-driver-found", "odd-status", "dearer-ride"), RIDES),
    **dict.fromkeys(("slow", "hang", "list-lag", "late-driver", "late-receipt", "no-reservations"), ("uber",)),
    **dict.fromkeys(("seats-go", "seat-taken"), ("seat",)),
    "revoked-link": ("lyft",),
    **dict.fromkeys(("worse-terms", "sold-out", "may-exist"), (*DUFFEL, "liteapi")),
    "other-room": ("liteapi",),
    "no-stays": ("stay",),
    **dict.fromkeys(("offer-vanishes", "schedule-change", "credit-refund", "fare-sale"), ("flight",)),
    **dict.fromkeys(("slot-taken", "declined", "business-cancels", "fully-booked"), VISITS),
}


def all_told(user):
    """Return all that the user has read, but for bookings' references and links."""
    text = "\n".join(fact.message.text for fact in user.facts("message.sent"))
    for fact in (*user.facts("attempt.succeeded"), *user.facts("booking.changed")):
        text = text.replace(fact.booking.reference, "")
    return re.sub(r"https?://\S+", "", text)


def technical_lines(user):
    return [line for line in all_told(user).splitlines() if TECHNICAL.search(line)]


async def cancel_if_booked(user):
    if user.step.booking and not user.step.ending:
        await user.connection.send("cancel it")
        await user.handled(call("propose", step=user.step.id, operation="cancel"), "I can't.", asked=False)
        user.rig.model.answers.clear()


@pytest.mark.parametrize("fault", Fault)
async def test_no_fault_of_the_sandbox_shows_a_user_a_code_or_an_id(rig, fault):
    users = [await rig.user(name) for name in STRIKES[fault]]
    for user in users:
        assert (await user.say("find one", REQUESTS[user.name])).kind == "proposal"
    for user in users:
        await rig.arm(fault, **({"seconds": 0.01} if fault in ("slow", "hang") else {}))
        await user.say("yes")
        await later(rig, 0)
    for minutes in (5, 61):
        await later(rig, minutes)
    for user in users:
        await cancel_if_booked(user)
        assert technical_lines(user) == []


@pytest.mark.parametrize(
    ("status", "message", "told"),
    [
        (503, "Upstream is down", "is having trouble just now"),
        (403, "The bearer token is unknown", "is not set up properly here"),
        (422, "INVALID_THING", "turned the request down"),
        (422, "No offer off_0000AJyBHm2Z1YqXw9 exists", "turned the request down"),
        (422, "The phone_number is too short", "The phone number is too short"),
    ],
)
async def test_a_providers_message_is_passed_on_only_if_it_is_plain(rig, status, message, told):
    error = {"code": "odd", "message": message, "detail": message, "error": "odd", "error_description": message}
    body = error | {"errors": [error], "details": {}, "issue": [{"severity": "error", "diagnostics": message}]}

    async def refuse(request, forward):
        is_the_providers = not request.url.path.endswith("/token") and "photon" not in request.url.path
        if "liteapi" in request.url.path:
            return httpx2.Response(status, json={"error": {"code": 4000, "description": message}})
        if "calcom" in request.url.path:
            return httpx2.Response(status, json={"status": "error", "error": error})
        return httpx2.Response(status, json=body) if is_the_providers else await forward(request)

    left_out = ("lyft", "meeting") if status == 403 else ("lyft",)  # Cal.com has no credentials to be wrong
    users = [await rig.user(name) for name in REQUESTS if name not in left_out]
    rig.network.meddle = refuse
    for user in users:
        reply = await user.say("find one", REQUESTS[user.name])
        assert (told in reply.text, technical_lines(user)) == (True, [])
        failed = next(fact for fact in user.facts("provider.called") if fact.error)
        assert (failed.exchanges[-1].status, message in failed.error) == (status, True)


@pytest.mark.parametrize(
    ("error", "told", "logged"),
    [
        (ProviderError(Failure.OUTAGE, "it answered HTTP 502"), "Suds Salon is having trouble just now.", "HTTP 502"),
        (ProviderError(Failure.SETUP, "its api_key is wrong"), "Suds Salon is not set up properly", "api_key"),
        (KeyError("usd"), "Suds Salon's answer could not be read.", "KeyError"),
    ],
)
async def test_what_a_plug_in_says_for_the_operator_goes_only_to_the_log(tmp_path, error, told, logged):
    async def search(_):
        raise error

    async with Rig(tmp_path, adapters=[booking_with(search=search)]) as rig:
        ana = await rig.user()
        reply = await ana.say("groom Rex", call("find_grooming", then="propose", dog="Rex", kg=9, day="Saturday"))
        assert (told in reply.text, technical_lines(ana)) == (True, [])
        assert logged in ana.facts("provider.called")[-1].error
