"""The greeting, /help, the doctor and the answer to a request claim only what the providers that are set up can do."""

import pytest

from sayso.scaffold.inbound import invitations
from sayso.scaffold.render import overview
from sayso.service.doctor import examine
from tests.rig import Rig, call

SANDBOX = "http://sandbox.invalid"
CALCOM = {"calcom": {"url": f"{SANDBOX}/calcom"}}
BALANCE = [{"id": "balance", "label": "Balance", "users": ["*"]}]
DUFFEL = {"duffel": {"api_key": "duffel_test_sandbox", "url": f"{SANDBOX}/duffel", "payments": BALANCE}}


async def findings(rig, subject):
    return [
        (it.verdict, it.text)
        async for it in examine(rig.app, rig.settings)
        if it.subject == subject and "webhook" not in it.text
    ]


async def test_the_greeting_suggests_nothing_that_may_not_work(tmp_path):
    async with Rig(tmp_path, providers=CALCOM | DUFFEL) as rig:
        greeting = overview.greeting(rig.app.deps).text
    assert ("Fly me" in greeting, "meeting" in greeting) == (True, True)
    assert [word for word in ("hotel", "home", "cal.com/sample", "/sample", "sandbox") if word in greeting] == []


async def test_help_lists_only_commands_of_use_and_says_what_is_lacking(tmp_path, rig):
    whole = (await (await rig.user()).say("/help")).text
    async with Rig(tmp_path / "other", providers=DUFFEL | {"uber-app": {}}) as other:
        partial = (await (await other.user(sample=False)).say("/help")).text
    for words in ("/sample", "/sandbox", "/unlink"):
        assert (words in whole, words in partial) == (True, False)
    for words in ("No provider is set up for", "For a ride I only give you a link", "No geocoder", "sayso init"):
        assert (words in whole, words in partial) == (False, True)


@pytest.mark.parametrize(
    ("request_", "lack"),
    [
        ("Find me a hotel in Boston", "a stay. To add one, run sayso init."),
        ("Get me home", "a ride. To add one, run sayso init."),
        ("I need a dentist on Friday", "an appointment. Add one by hand in sayso.toml"),
    ],
)
@pytest.mark.parametrize("scripted", [True, False])
async def test_a_request_with_no_provider_is_told_so(tmp_path, scripted, request_, lack):
    async with Rig(tmp_path, scripted=scripted, providers=CALCOM) as rig:
        ana = await rig.user(sample=False)
        await ana.say(request_, *["I cannot book that."] * scripted)
        assert f"No provider is set up for {lack}" in "".join(message.text for message in ana.heard)


async def test_a_guest_is_not_told_to_run_a_command(tmp_path):
    async with Rig(tmp_path, scripted=False, providers=CALCOM) as rig:
        ana = await rig.user(sample=False)
        invitations.invite(rig.store, "ana")
        for text in ("I need a taxi", "/help"):
            await ana.say(text)
            said = "".join(message.text for message in ana.heard)
            assert ("Whoever runs Sayso can add one" in said, "sayso init" in said) == (True, False)


async def test_a_domain_that_is_only_mentioned_in_a_request_that_can_be_met_gets_no_remark(tmp_path):
    async with Rig(tmp_path, providers=DUFFEL) as rig:
        ana = await rig.user(sample=False)
        await ana.say("Fly me to Boston to see my dentist", call("find_flight", destination="BOS"))
        assert ana.plans and "No provider" not in ana.log_text


async def test_the_doctor_tells_an_account_without_hotels_from_a_refused_key(tmp_path):
    async with Rig(tmp_path, scripted=False, providers=DUFFEL) as rig:
        assert [verdict for verdict, _ in await findings(rig, "duffel")] == ["ok", "ok"]
        await rig.arm("no-stays")
        flights, stays = await findings(rig, "duffel")
        assert (flights[0], "flight" in flights[1], stays[0], "Stays" in stays[1]) == ("ok", True, "note", True)
        assert "a ride" in (await findings(rig, "providers"))[0][1]
    async with Rig(
        tmp_path, scripted=False, providers={"duffel": DUFFEL["duffel"] | {"api_key": "duffel_test_x"}}
    ) as rig:
        [(verdict, text)] = await findings(rig, "duffel")
        assert (verdict, "refused the credentials" in text) == ("FAIL", True)


async def test_the_part_of_a_request_that_was_left_out_for_want_of_a_provider_is_explained(tmp_path):
    async with Rig(tmp_path, providers=DUFFEL) as rig:
        ana = await rig.user(sample=False)
        await ana.say("Boston, and a taxi there", ["I can't book the taxi.", call("find_flight", destination="BOS")])
        assert "No provider is set up for a ride" in ana.heard[0].text


@pytest.mark.parametrize(("key", "first"), [("sand_x", "duffel"), ("prod_x", "liteapi")])
async def test_what_an_account_may_lack_does_not_go_before_a_provider_that_it_cannot_fall_back_on(tmp_path, key, first):
    async with Rig(tmp_path, providers=DUFFEL | {"liteapi": {"api_key": key, "url": f"{SANDBOX}/liteapi"}}) as rig:
        assert rig.app.deps.provider_for("stay").adapter.name == first


@pytest.mark.parametrize(
    ("request_", "lack"),
    [
        ("Take me from JFK to Newark airport", "a ride"),
        ("a table for two tonight", "a table"),
        ("I land at 6pm, so I need a taxi", "a ride"),
        ("I need a haircut and a cab, tomorrow", "a service or a ride"),
    ],
)
async def test_in_basic_mode_a_request_with_no_provider_gets_one_sentence_and_changes_nothing(tmp_path, request_, lack):
    async with Rig(tmp_path, scripted=False, providers=DUFFEL) as rig:
        ana = await rig.user(sample=False)
        await ana.say("A flight from JFK to Chicago on 26 June")
        before = ana.step.request
        await ana.say(request_)
        [told] = ana.heard
        assert told.text.startswith(f"No provider is set up for {lack}.") and "\n" not in told.text
        assert (len(ana.plans), ana.step.request) == (1, before)


async def test_in_basic_mode_the_part_with_no_provider_fills_no_field_of_the_rest(tmp_path):
    async with Rig(tmp_path, scripted=False, providers=DUFFEL) as rig:
        ana = await rig.user(sample=False)
        await ana.say("I need a table for 4 tonight and a flight from JFK to Chicago")
        assert "No provider is set up for a table" in ana.heard[-2].text
        assert [it.field for it in ana.step.request.questions] == ["depart"]
        assert "4" not in [it.words for it in ana.step.request.given.values()]


async def test_words_that_are_left_out_of_one_of_several_requests_keep_their_spaces(tmp_path):
    async with Rig(tmp_path, scripted=False, providers=DUFFEL) as rig:
        ana = await rig.user(sample=False)
        await ana.say("I need a flight to Boston and a hotel and balloons")
        assert 'I left out "balloons"' in ana.heard[-2].text
