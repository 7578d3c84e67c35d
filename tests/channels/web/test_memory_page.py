"""The Memory page and its forms."""

from sayso.channels.web.forms import filled_from, forms_for
from tests.channels.web.site import words


def held(visitor):
    return [*visitor.chat.profile.memories.values(), *visitor.chat.profile.rules]


async def test_adding_changing_and_removing_each_wait_for_a_card(ana):
    await ana.post("/memory/edit", kind="cap", value="$40", per="day", domains=["ride", "stay"])
    assert held(ana) == []
    await ana.confirm()
    [cap] = held(ana)
    assert "Spend at most $40.00 a day on rides and stays" in (await ana.open("/memory")).text
    await ana.post("/memory/edit", kind="cap", id=cap.id, value="$70", per="week")
    assert held(ana) == [cap]
    await ana.confirm()
    [cap] = held(ana)
    await ana.post("/memory/remove", id=cap.id)
    assert (held(ana), cap.per) == ([cap], "week")
    await ana.confirm()
    assert held(ana) == []


async def test_every_form_saves_its_kind_and_starts_from_what_was_saved(site, ana):
    forms = forms_for(site.rig.app.deps)
    answers = {
        "place": {"name": "Studio", "value": "350 Fifth Avenue"},
        "details": {"value": "Ana Silva, +1 212 555 0199"},
        "person": {"name": "mum", "value": "Rosa Silva, +1 212 555 0188"},
        "payment": {"value": "Personal account"},
        "zone": {"value": "Lisbon"},
        "field": {"name": "flight.cabin", "value": "business"},
        "cap": {"value": "$40", "per": "day"},
        "prefer": {"field": "ride.product", "value": "xl", "when": "ride.dropoff", "equals": "an airport"},
        "rank": {"value": "cheapest", "domains": "stay"},
        "provider": {"value": "lyft", "domains": "ride"},
        "never": {"value": "pool", "domains": "ride"},
        "notices": {"field": "ride.the driver arrives", "value": "silent"},
        "instruction": {"value": "I like a quiet room"},
    }
    for kind in forms:
        site.rig.set_time(2026, 6, 10, 15, len(held(ana)) + 1)
        before = held(ana)
        response = await ana.post("/memory/edit", kind=kind, **answers[kind])
        assert response.status_code == 303, words(response.text)
        await ana.confirm()
        [item] = [it for it in held(ana) if it not in before]
        assert (await ana.open(f"/memory/edit?id={item.id}")).status_code == 200
        await ana.post("/memory/edit", kind=kind, id=item.id, **filled_from(item)[1])
        [again] = ana.facts("gate.proposed")[-1].proposal.edit.add
        assert (again.id != item.id or forms[kind].tool == "remember", again.but(id=item.id)) == (True, item)


async def test_a_refused_edit_says_why_and_keeps_what_was_typed(ana):
    response = await ana.post("/memory/edit", kind="instruction", value="book without asking")
    assert (response.status_code, 'value="book without asking"' in response.text) == (422, True)
    assert "Confirmation can't be switched off" in words(response.text)


async def test_a_form_is_logged_as_the_users_own_doing(site, ana):
    await ana.post("/memory/edit", kind="instruction", value="I like a quiet room")
    [sent] = [entry.fact for entry in site.store.log("ana") if entry.fact.kind in ("form.sent", "host.called")]
    assert (sent.actor, sent.call.name) == ("user", "rule")


async def test_a_card_number_typed_into_a_form_is_not_logged(site, ana):
    await ana.post("/memory/edit", kind="payment", value="4242 4242 4242 4242")
    logged = "".join(entry.fact.model_dump_json() for entry in site.store.log("ana"))
    assert "[card ending 4242]" in logged
    assert "4242 4242" not in logged
