"""Sound adapters pass, and each way of being broken is caught by the check that is meant for it."""

import base64
import logging
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from importlib.metadata import distribution
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from pydantic import SecretStr

from sayso import kit
from sayso.checks import check_adapter, leaks, run_checks
from sayso.kit import Failure, Lookup, Phase, ProviderError, Refusal, Request, Response
from sayso.providers.uber import UBER
from tests.checks.grooming import KEY, booking_with, domain_with, example, suds

BUNDLED = distribution("sayso").entry_points.select(group="sayso.adapters")


async def assert_caught(adapter, *expected):
    """Each is a check, then words from one of its faults. No other check may fail."""
    results = await run_checks(adapter)
    failed = {result.check: "; ".join(result.faults) for result in results if result.faults}
    assert failed.keys() == {check for check, _ in expected}, failed
    for check, words in expected:
        assert words in failed[check]
    assert results
    assert KEY not in str(results)


@pytest.mark.parametrize("entry_point", BUNDLED, ids=lambda point: point.name)
def test_every_bundled_adapter_conforms(entry_point):
    check_adapter(entry_point.load())


async def test_the_function_for_pytest_says_what_failed_even_in_an_async_test():
    with pytest.raises(AssertionError, match=r"suds does not conform:\nFAIL  sandbox: it has no sandbox"):
        check_adapter(suds(sandbox=None))


def a_visit(call, ref, method="POST"):
    return Request(method, f"{call.account.url}/visits", json={"ref": ref, "dog": "Rex", "kg": 12, "day": ""})


# Writes that nobody confirmed


async def test_a_query_that_writes_is_caught():
    async def search(call):
        await call.http.write(a_visit(call, "early"))

    await assert_caught(
        booking_with(search=search), ("queries", "book.search tried to write: POST /visits"), ("sample", "tried to")
    )


async def test_so_is_one_that_swallows_the_refusal_or_books_through_read():
    async def search(call):
        with suppress(ProviderError):
            await call.http.write(a_visit(call, "early"))
        return await example.search(call)

    async def requote(call, offer):
        await call.http.read(a_visit(call, "early"))
        return offer

    await assert_caught(
        booking_with(search=search, quote=requote),
        ("queries", "book.search tried to write"),
        ("queries", "book.quote sent a write through http.read: POST /visits"),
    )


async def test_the_bundled_sandboxs_ledger_gives_away_a_write_that_looks_like_a_query():
    async def requote(call, offer):
        disguised = replace(call, http=SimpleNamespace(read=call.http.read, write=call.http.read))
        fresh = await book.quote(call, offer)
        await book.send(disguised, fresh, kit.Attempt("early", call.now, {}, print))
        raise Refusal(Failure.INVALID, "No")

    book = UBER.mutations["book"]
    adapter = replace(UBER, mutations={"book": replace(book, quote=requote)})
    await assert_caught(adapter, ("queries", "ledger"), ("sample", "nothing was sent"))


async def test_a_send_that_books_through_read_is_caught():
    async def send(call, offer, attempt):
        return example.as_booking(call, (await call.http.read(a_visit(call, attempt.key))).json())

    await assert_caught(booking_with(send=send), ("book once", "succeeded without http.write"))


# Lost answers


async def retries_under_a_new_key(call, offer, attempt):
    try:
        return await example.send(call, offer, attempt)
    except ProviderError:
        return await example.send(call, offer, replace(attempt, key=f"{attempt.key}2"))


async def calls_it_a_refusal(call, offer, attempt):
    try:
        return await example.send(call, offer, attempt)
    except ProviderError as error:
        raise Refusal(error.failure, error.words) from None


async def never_finds_it(call, offer, attempt):
    return Lookup()


async def finds_any(call, offer, attempt):
    await example.look_up(call, offer, attempt)
    return Lookup(found=(example.as_booking(call, example.VISITS[-1]),))


@pytest.mark.parametrize(
    ("functions", "check", "words"),
    [
        ({"send": retries_under_a_new_key}, "book once", "POST /visits again when write 1 took effect and a gateway"),
        ({"send": calls_it_a_refusal}, "book lost", "raised Refusal when write 1 took effect and its answer was lost"),
        ({"look_up": never_finds_it}, "book lost", "conclusively absent when write 1 took effect"),
        ({"look_up": finds_any}, "book lost", "said that it went through when write 1 never arrived"),
    ],
    ids=["resent", "refusal", "absent", "phantom"],
)
async def test_a_mishandled_lost_answer_is_caught(functions, check, words):
    await assert_caught(booking_with(**functions), (check, words))


def holding_first(look_up):
    """Two writes to a booking, and a field of its own that the domain's sample does not fill."""

    def stand_in(request):
        return Response.of({"id": f"G-{request.json['ref'][-6:]}"}) if "/holds" in request.url else serve(request)

    async def send(call, offer, attempt):
        hold = await example.ask(call, "/holds", {}, {"ref": attempt.key})
        attempt.checkpoint("hold", hold["id"])
        return await example.send(call, offer, attempt)

    serve = example.stand_in
    breed = kit.TextField(name="breed", label="Breed", question="Which breed?", description="", searched=False)
    return replace(booking_with(send=send, look_up=look_up), stand_in=stand_in, extra_fields=(breed,))


async def test_a_hold_that_came_to_nothing_may_be_called_absent():
    await assert_caught(holding_first(example.look_up))


async def test_a_checkpoint_is_no_proof_of_a_booking():
    async def look_up(call, offer, attempt):
        return Lookup(found=(example.as_booking(call, {"id": attempt.checkpoints["hold"], "dog": "Rex"}),))

    await assert_caught(
        holding_first(look_up),
        ("book lost", "without asking the provider, when write 2 never arrived"),
        ("book lost", "raised KeyError"),
    )


async def test_other_mutations_and_statuses_are_checked_too():
    async def cancel(call, offer, attempt):
        await example.ask(call, "/cancel", {}, {"ref": attempt.key, "kg": 0})
        return call.booked.but(status="gone", stage=kit.Stage.CANCELLED)

    async def track(call):
        return call.booked

    mutations = {"book": example.BOOK, "cancel": replace(example.BOOK, send=cancel, look_up=never_finds_it)}
    await assert_caught(
        suds(mutations=mutations, track=track, phases={"booked": Phase()}),
        ("cancel lost", "conclusively absent"),
        ("tracking", "the status 'gone' has no phase"),
    )


# Secrets


async def test_a_secret_is_found_wherever_it_leaks():
    async def search(call):
        logging.getLogger("suds").warning("asking with %s", KEY)
        try:
            offers = await example.search(call)
        except ProviderError:
            raise Refusal(Failure.SETUP, f"it does not accept {KEY}") from None  # which the scrubber would hide
        return offers.but(items=(offers.items[0].but(private={"auth": KEY.encode().hex()}),))

    async def requote(call, offer):
        await example.ask(call, "/price", {"kg": "1", "key": KEY})
        return offer

    async def send(call, offer, attempt):
        call.users_vault.put("token", "a-token-of-the-users", call.now)
        await call.http.read(Request("GET", f"{call.account.url}/price?kg=1", {"x-user": "a-token-of-the-users"}))
        return (await example.send(call, offer, attempt)).but(summary="Sign in with a-token-of-the-users")

    places = ("what book.search answered", "an error from book.search", "a URL of book.quote")
    places += ("what book.send answered", "the log", "Python's logging")
    await assert_caught(
        booking_with(search=search, quote=requote, send=send), *(("secrets", f"is in {place}") for place in places)
    )


ODD = 'k/9+"Zq x7?>41e9b2~'


@pytest.mark.parametrize(
    "disguised",
    [
        *(base64.b64encode(f"{user}:{ODD}".encode()).decode() for user in ("a", "ab", "abc")),
        base64.urlsafe_b64encode(ODD.encode()).decode(),
        quote(ODD, safe=""),
        ODD.replace('"', r"\""),
        ODD.upper(),
        ODD[:-3],
    ],
)
def test_a_disguise_that_passes_the_scrubber_is_seen_through(disguised):
    assert list(leaks.leaks([ODD], [], {"the log": [{"body": f"({disguised})"}]})) == ["a secret is in the log"]


def test_a_credential_must_be_a_secret_and_long_enough_to_trace():
    class Careless(kit.Account):
        api_key: str = KEY
        pin: SecretStr = SecretStr("1234")

    plain, short = leaks.unguarded(Careless(mode=kit.Mode.SANDBOX))
    assert "api_key is not a SecretStr" in plain
    assert "pin cannot be traced" in short


# Declarations


async def nothing(call):
    return kit.Offers(items=(kit.Offer(key="a", title="A", price=None),))


STRANGER = kit.PersonField(name="owner", label="Owner", question="Who?", description="")


@pytest.mark.parametrize(
    ("adapter", "check", "words"),
    [
        (suds(mutations={}), "declaration", 'neither a "book" mutation nor hand_off'),
        (suds(hand_off=nothing), "declaration", "both mutations and hand_off"),
        (suds(phases={"booked": Phase()}), "declaration", "phases but no track"),
        (suds(progress=Phase(event="it barks")), "declaration", "'it barks', which is no event"),
        (booking_with(revises=("breed",)), "declaration", "book.revises names 'breed'"),
        (booking_with(action_class=kit.ActionClass.QUERY), "declaration", "its action_class says query"),
        (domain_with(seller="salon"), "declaration", "seller names 'salon'"),
        (suds(holder=STRANGER), "declaration", "holder is not one of the domain's fields"),
        (suds(extra_fields=(replace(STRANGER, name="plan"),)), "declaration", "'plan' is already taken"),
        (suds(name="Suds Salon"), "declaration", "not a lower-case word"),
        (suds(domain=None), "declaration", "cannot be read"),
        (suds(sandbox=lambda url: example.SUDS.sandbox(url).but(mode=kit.Mode.LIVE)), "declaration", "sandbox mode"),
        (suds(sandbox=None), "sandbox", "no sandbox"),
        (domain_with(sample={"breed": "pug"}), "sample", "'breed', which is no field"),
        (domain_with(sample={"dog": "Rex", "kg": "heavy", "day": "Saturday"}), "sample", "a question about kg"),
        (suds(mutations={}, hand_off=nothing), "sample", "no do_it_yourself"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_is_declared_must_be_there(adapter, check, words):
    await assert_caught(adapter, (check, words))


async def test_nothing_but_the_stand_in_is_reached():
    adapter = suds(sandbox=lambda url: example.SUDS.sandbox("http://elsewhere.invalid"))
    await assert_caught(adapter, ("sandbox", "elsewhere.invalid"), ("sample", "could not be reached"))


async def test_a_refusal_that_escapes_from_a_read_after_the_write_is_caught():
    async def send(call, offer, attempt):
        booking = await example.send(call, offer, attempt)
        await example.ask(call, "/visits", {"ref": attempt.key})
        return booking

    await assert_caught(booking_with(send=send), ("book accepted", "a later read was answered with HTTP 422"))


async def test_a_booking_that_is_declared_only_to_prepare_is_caught():
    async def send(call, offer, attempt):
        response = await call.http.write(replace(a_visit(call, attempt.key), prepares=True))
        if not response.ok:
            raise ProviderError(Failure.OUTAGE, "it failed")
        return example.as_booking(call, response.json())

    await assert_caught(booking_with(send=send), ("book accepted", "POST /visits is declared only to prepare"))


def on_day(call, offer, days):
    start = call.values[example.DAY].start + timedelta(days=days)
    return offer.but(itinerary=(kit.Occasion(starts_at=start, ends_at=start, zone="UTC"),))


@pytest.mark.parametrize(
    ("listed", "quoted", "booked", "words"),
    [
        ([0, 1], 0, 0, "the key 'full' to offers at different times"),
        ([0], 1, 1, "moved an offer"),
        ([0], 0, 1, "booked"),
    ],
)
async def test_an_itinerary_that_can_move_is_caught(listed, quoted, booked, words):
    async def search(call):
        [offer] = (await example.search(call)).items
        return kit.Offers(items=tuple(on_day(call, offer, days) for days in listed))

    async def quote(call, offer):
        return on_day(call, offer, quoted)

    async def send(call, offer, attempt):
        return on_day(call, await example.send(call, offer, attempt), booked)

    stuck = [("sample", "nothing was sent")] if quoted else []
    await assert_caught(booking_with(search=search, quote=quote, send=send), ("itinerary", words), *stuck)
