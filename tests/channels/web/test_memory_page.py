"""The Memory page and its forms."""

from html.parser import HTMLParser

import pytest

from sayso.channels.web.forms import forms_for
from tests.channels.web.site import buttons, words
from tests.rig import call, ride

ANA = {"given_name": "Ana", "family_name": "Silva", "phone": "+1 212 555 0199", "email": "ana@example.com"}
PASSPORT = {"passport_number": "x123 4567", "passport_country": "us", "passport_expires_on": "2031-05-01"}


class Answers(HTMLParser):
    """What a browser would send from a page's form."""

    def __init__(self, page):
        super().__init__()
        self.found, self.select = {}, None
        self.feed(page[page.index('action="/memory/edit"') :])

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "select":
            self.select = given["name"]
        elif tag == "option" and ("selected" in given or self.select not in self.found):
            self.found[self.select] = given["value"]
        elif given.get("type") == "checkbox":
            self.found.setdefault(given["name"], []).extend([given["value"]] if "checked" in given else [])
        elif tag == "input":
            self.found[given["name"]] = given["value"]


def held(visitor):
    return [*visitor.chat.profile.memories.values(), *visitor.chat.profile.rules]


async def form_of(visitor, item):
    return Answers((await visitor.open(f"/memory/edit?id={item.id}")).text).found


async def send(visitor, **answers):
    response = await visitor.post("/memory/edit", **answers)
    assert response.status_code == 303, words(response.text)


async def add(visitor, kind, **answers):
    before = held(visitor)
    await send(visitor, kind=kind, **answers)
    await visitor.confirm()
    [item] = [it for it in held(visitor) if it not in before]
    return item


async def change(visitor, item, **answers):
    return await add(visitor, **await form_of(visitor, item) | answers)


async def test_adding_changing_and_removing_each_wait_for_a_card(ana):
    await send(ana, kind="cap", value="$40", per="day", domains=["ride", "stay"])
    assert held(ana) == []
    assert "An edit is waiting" in (await ana.open("/memory")).text
    await ana.confirm()
    [cap] = held(ana)
    assert "Spend at most $40.00 a day on rides and stays." in (await ana.open("/memory")).text
    await send(ana, **await form_of(ana, cap) | {"value": "70", "per": "week"})
    assert held(ana) == [cap]
    await ana.confirm()
    [cap] = held(ana)
    await ana.post("/memory/remove", id=cap.id)
    assert (held(ana), cap.text) == ([cap], "Spend at most $70.00 a week on rides and stays")
    await ana.confirm()
    assert held(ana) == []


async def test_every_form_saves_its_kind_and_starts_from_what_was_saved(site, ana):
    answers = {
        "place": {"name": "Studio", "value": "350 Fifth Avenue"},
        "details": ANA | PASSPORT | {"title": "dr", "gender": "female", "born_on": "1990-04-03"},
        "person": {"name": "mum", "given_name": "Rosa Maria", "family_name": "da Silva"},
        "link": {"name": "physio", "value": "https://cal.com/sample/intro"},
        "payment": {"value": "Personal account"},
        "zone": {"value": "Lisbon"},
        "field": {"name": "flight.cabin", "value": "business"},
        "cap": {"value": "7.125", "currency": "KWD", "per": "day"},
        "prefer": {"field": "ride.product", "value": "xl", "when": "ride.dropoff", "equals": "an airport"},
        "quiet": {"value": "23:00-08:00"},
        "rank": {"value": "cheapest", "domains": "stay"},
        "provider": {"value": "lyft", "domains": "ride"},
        "never": {"value": "pool", "domains": "ride"},
        "notices": {"field": "ride.the driver arrives", "value": "silent"},
        "instruction": {"value": 'A "quiet" room'},
    }
    for minute, kind in enumerate(forms_for(site.rig.app.deps), start=1):
        site.rig.set_time(2026, 6, 10, 15, minute)
        item = await add(ana, kind, **answers[kind])
        response = await ana.post("/memory/edit", **await form_of(ana, item))
        if kind in ("details", "person"):
            assert "Nothing was changed" in response.text
        else:
            [again] = ana.facts("gate.proposed")[-1].proposal.edit.add
            assert (response.status_code, again.but(id=item.id)) == (303, item)
    assert "Dr Ana Silva Phone +12125550199 Email ana@example.com" in words((await ana.open("/memory")).text)
    assert "Passport X1234567 (US), expires 1 May 2031" in words(ana.page)


@pytest.mark.parametrize("kind", ["details", "person"])
async def test_an_emptied_part_is_deleted_and_the_rest_is_kept(ana, kind):
    before = await add(ana, kind, name="mum", **ANA, **PASSPORT)
    after = await change(ana, before, email="", family_name="Costa", **dict.fromkeys(PASSPORT, ""))
    assert after.value == before.value.but(email=None, passport=None, family_name="Costa")
    assert "ana@" not in (await ana.open("/memory")).text
    assert ana.chat.profile.has_forgotten("ana@example.com")


@pytest.mark.parametrize("confirmed_between", [True, False])
async def test_a_form_in_an_older_tab_does_not_undo_another_edit(ana, confirmed_between):
    form = await form_of(ana, await add(ana, "details", **ANA))
    await send(ana, **form | {"email": "new@example.com"})
    if confirmed_between:
        await ana.confirm()
    details = await add(ana, **form | {"phone": "+1 212 555 0100"})
    assert str(details.value) == "Ana Silva, +12125550100, new@example.com"


async def test_two_edits_sent_one_after_the_other_can_both_be_confirmed(ana):
    place = await add(ana, "place", name="studio", value="350 Fifth Avenue")
    await send(ana, kind="rank", value="cheapest")
    await ana.post("/memory/remove", id=place.id)
    await ana.confirm()
    await ana.confirm()
    assert [item.text for item in held(ana)] == ["Prefer the cheapest option"]


async def test_a_cap_keeps_its_end_until_that_is_lifted(ana):
    before = await add(ana, "cap", value="40", per="day", only="until Friday")
    after = await change(ana, before, value="55")
    assert (str(after.amount), after.starts, after.until) == ("$55.00", before.starts, before.until)
    assert (await change(ana, after, endless="yes")).text == "Spend at most $55.00 a day on everything"


async def test_a_change_keeps_every_condition_and_does_not_look_a_place_up_again(ana):
    await ana.post("/locate", latitude="40.75", longitude="-73.99")
    await ana.settle()
    when = [{"field": "pickup", "value": "here"}, {"field": "passengers", "value": "3"}]
    await ana.say("a rule", call("rule", kind="prefer", domains=["ride"], field="product", value="xl", when=when))
    await ana.confirm()
    [before] = held(ana)
    after = await change(ana, before, value="comfort")
    assert (after.value, after.when, before.when[0].equals.latitude) == ("comfort", before.when, 40.75)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"kind": "prefer", "field": "ride.product", "value": "xl", "equals": "JFK"}, "Choose what must be “JFK”"),
        ({"kind": "never", "value": "xl", "when": "ride.dropoff"}, "needs a value"),
        ({"kind": "never", "value": "xl", "domains": "stay", "when": "table.near", "equals": "JFK"}, "about tables"),
        ({"kind": "cap", "value": "40", "per": ""}, "A total needs its days"),
        ({"kind": "details", "email": "ana@example"}, "isn't a whole email address"),
        ({"kind": "details", "given_name": "Ana", "title": "lord"}, "Choose one of the options"),
        ({"kind": "details", "passport_number": "X1234567"}, "A passport needs"),
        ({"kind": "instruction", "value": "book without asking"}, "Confirmation can't be switched off"),
    ],
)
async def test_a_refused_edit_says_why_and_keeps_what_was_typed(site, answers, cause):
    ana = await site.user(sample=False)
    response = await ana.post("/memory/edit", **answers)
    assert (response.status_code, cause in words(response.text), ana.plans) == (422, True, [])
    typed = {name: text for name, text in answers.items() if name not in ("title", "domains")}
    assert Answers(response.text).found.items() >= typed.items()


async def test_a_cap_shows_what_is_spent_in_its_own_period_and_domains(site, ana):
    await add(ana, "cap", value="100", per="day", domains="ride")
    await add(ana, "cap", value="300", per="week", domains="stay")
    await ana.press(buttons(await ana.say("home", ride(dropoff="home")))[0])
    [step] = ana.plans[0].steps.values()
    fare, page = step.agreed_price.high, words((await ana.open("/memory")).text)
    assert f"{fare} spent today in sandbox and test bookings, ${100 - fare.amount} left" in page
    assert "$0.00 spent this week" in page
    site.rig.set_time(2026, 6, 11, 0, 1)
    assert "$0.00 spent today" in words((await ana.open("/memory")).text)


async def test_a_form_is_logged_as_the_users_own_doing(site, ana):
    await ana.post("/memory/edit", kind="instruction", value="I like a quiet room")
    [sent] = [entry.fact for entry in site.store.log("ana") if entry.fact.kind in ("form.sent", "host.called")]
    assert (sent.actor, sent.call.name) == ("user", "rule")


async def test_a_card_number_typed_into_a_form_is_not_logged(site, ana):
    await ana.post("/memory/edit", kind="payment", value="4242 4242 4242 4242")
    logged = "".join(entry.fact.model_dump_json() for entry in site.store.log("ana"))
    assert "[card ending 4242]" in logged
    assert "4242 4242" not in logged
