"""A domain that the scaffold has never heard of gets questions, the gate and recovery, from its declarations alone."""

import asyncio
import re
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import httpx2
import pytest

import sayso
from sayso import kit
from sayso.core.proposal import Claim
from sayso.kit import Booking, Lookup, Money, Offer, Offers, Price, Request, Stage, Term
from sayso.scaffold.adapter_calls import operations
from tests.rig import Rig, call, rows

DAY = kit.WindowField(name="day", label="Day", question="Which day?", description="When.")
BOAT = kit.ChoiceField(
    name="boat", label="Boat", question="Which boat?", description="", choices={"canoe": (), "punt": ()}
)
CREW = kit.TextField(name="crew", label="Crew", question="Your crew's name?", description="", searched=False)
BOATING = kit.Domain(name="boating", description="Hire a boat.", fields=(DAY, BOAT), examples=("Hire a canoe",))
HIRE = call("find_boating", then="propose", day="Saturday", boat="punt", crew="Otters")
URL = "http://sandbox.invalid/boathouse"


async def search(call):
    price = Price(low=Money.of(20, "EUR"), high=Money.of(30, "EUR"))
    morning = Offer(
        key="am", title="Morning", price=price, due_later=Money.of(5, "EUR"), terms=(Term(label="Oars", text="2"),)
    )
    return Offers(items=(morning, Offer(key="pm", title="Afternoon", price=None)))


async def quote(call, offer):
    return offer


async def send(call, offer, attempt):
    hold = (await call.http.write(Request("POST", f"{URL}/holds", json={"slot": offer.key}))).json()["id"]
    attempt.checkpoint("hold", hold)
    await call.http.write(Request("POST", f"{URL}/holds/{hold}/reserve"))
    return requested(call, hold)


async def look_up(call, offer, attempt):
    return Lookup(found=(requested(call, attempt.checkpoints["hold"]),))


def requested(call, hold):
    return Booking(
        reference=hold, status="new", stage=Stage.REQUESTED, summary="Asked.", starts_at=call.values[DAY].start
    )


BOOK = kit.Mutation(search=search, quote=quote, send=send, look_up=look_up, action_class=kit.ActionClass.REVERSIBLE)


@pytest.fixture
async def boathouse(tmp_path, request):
    adapter = kit.Adapter(
        name="boathouse",
        title="The Boathouse",
        domain=BOATING,
        account=kit.Account,
        sandbox=lambda url: kit.Account(mode=kit.Mode.SANDBOX),
        mutations={"book": replace(BOOK, **getattr(request, "param", {}))},
        extra_fields=(CREW,),
    )
    async with Rig(tmp_path, adapters=[adapter]) as rig:
        rig.received, rig.lose = [], None

        async def serve(request, _):
            rig.received.append(request.url.path.removeprefix("/boathouse"))
            if rig.received[-1] == rig.lose:
                raise httpx2.ReadError("reset")
            return httpx2.Response(200, json={"id": "H1"})

        rig.network.meddle = serve
        yield rig


async def test_a_new_domain_is_asked_about_listed_gated_and_ended(boathouse):
    ana = await boathouse.user()
    asked = await ana.say("hire a boat", call("find_boating", then="propose"))
    assert [field.name for field in asked.fields] == ["day", "boat"]
    await ana.say("Saturday")
    assert (await ana.say("punt")).kind == "options"
    asked = await ana.say("1")
    assert [field.name for field in asked.fields] == ["crew"]  # needed only to book
    card = await ana.say("Otters", call("find_boating", step=asked.step, crew="Otters"))
    assert [rows(card)[name].text for name in ("Price", "Due later", "Cancellation")] == [
        "€20.00 to €30.00, paid now",
        "€5.00",
        "unknown",
    ]
    assert boathouse.received == []

    assert (await ana.say("yes")).title.startswith("Requested")
    assert boathouse.received == ["/holds", "/holds/H1/reserve"]
    await ana.say("cancel it", call("propose", step=card.step, operation="cancel"), "It can't be cancelled here.")
    assert ana.facts("tool.called")[-1].refused
    await boathouse.wait(hours=24 * 4)
    assert (ana.plans[0].state, ana.step.reason.startswith("assumed")) == ("completed", True)


async def test_an_unknown_price_is_shown_as_unknown(boathouse):
    ana = await boathouse.user()
    await ana.say("hire a boat", HIRE)
    card = await ana.say("afternoon")
    assert (rows(card)["Price"].text, card.actions[0].label) == ("unknown", "Book at an unknown price")


async def test_a_lost_second_write_is_looked_up_from_its_checkpoint(boathouse):
    ana = await boathouse.user()
    await ana.say("hire a boat", HIRE)
    await ana.say("1")
    boathouse.lose = "/holds/H1/reserve"
    await ana.say("yes")
    assert (ana.step.booking.reference, len(boathouse.received)) == ("H1", 2)


async def writes_while_searching(call):
    await call.http.write(Request("POST", f"{URL}/holds"))


async def answers_nonsense(call):
    return ["an offer"]


async def reads_little(call):
    return (await search(call)).but(unreadable=3)


async def has_a_bug(call):
    raise KeyError("another user's row")


@pytest.mark.parametrize(
    ("boathouse", "gate"),
    [
        ({"search": writes_while_searching}, "execute"),
        ({"search": has_a_bug}, "execute"),
        ({"search": answers_nonsense}, "schema_out"),
        ({"search": reads_little}, "confidence"),
    ],
    indirect=["boathouse"],
)
async def test_an_adapter_that_misbehaves_is_stopped_at_a_gate(boathouse, gate):
    ana = await boathouse.user()
    setback = await ana.say("hire a boat", HIRE)
    [called] = ana.facts("provider.called")
    assert list(called.gates.items())[-1] == (gate, False)
    assert (setback.kind, boathouse.received) == ("error", [])
    assert setback.text and called.error
    assert "another user" not in setback.text + called.error


async def never_answers(call, offer, attempt):
    await send(call, offer, attempt)
    await asyncio.Event().wait()


@pytest.mark.parametrize("boathouse", [{"send": never_answers, "timeout": timedelta(seconds=0.3)}], indirect=True)
async def test_a_write_that_times_out_is_unknown(boathouse):
    ana = await boathouse.user()
    await ana.say("hire a boat", HIRE)
    await ana.say("1")
    await ana.say("yes")
    assert [fact.reason for fact in ana.facts("attempt.lost")] == ["it did not answer in time"]


async def test_the_pipeline_checks_each_call_against_the_log(boathouse):
    ana = await boathouse.user()
    await ana.say("hire a boat", HIRE)
    await ana.say("1")
    work, step = boathouse.work("ana"), ana.step
    proposal = step.proposal
    claim = Claim(
        key="forged", proposal=proposal, offer=proposal.offer, at=work.now, deadline=work.now + timedelta(1), message=1
    )
    forgeries = {
        "intent_lock": operations.quote(work, step, proposal.but(values={})),
        "cross_agent": operations.quote(work, step, proposal.but(offer=proposal.offer.but(key="invented"))),
        "action_class": operations.send(work, step, claim),
    }
    for gate, forgery in forgeries.items():
        with pytest.raises(kit.Refusal):
            await forgery
        await work.log()
        assert list(ana.facts("provider.called")[-1].gates.items())[-1] == (gate, False)
    assert boathouse.received == []


def test_the_scaffold_names_no_domain_or_provider():
    words = re.compile(
        r"(?i)\b(uber\w*|lyft|duffel|liteapi|rides?|riders?|cabs?|taxis?|drivers?|pickup|drop-?off|flights?|hotels?"
        r"|fhir|(?-i:Square)|wix|dentists?|doctors?|haircuts?|plumbers?|restaurants?)\b"
    )
    root = Path(sayso.__file__).parent
    layers = ("core", "store", "scaffold", "agent", "channels", "reports")
    files = [path for layer in layers for path in (root / layer).rglob("*") if path.suffix in (".py", ".md")]
    assert len(files) > 40
    assert {path.name: found for path in files if (found := words.findall(path.read_text()))} == {}
