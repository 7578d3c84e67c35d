import json
from datetime import datetime

import pytest

from sayso.core.entries import KINDS, Entry
from sayso.reports.export import entry_as_json
from sayso.reports.threads import entries_around
from sayso.reports.why import story_of
from tests.cli.driving import Sayso, complaint
from tests.rig import ride
from tests.scaffold.monitor.standing.standing import commute, save


def story(user, plan=0):
    plan_id = user.plans[plan].id
    told = story_of(plan_id, entries_around(user.rig.store, user.name, plan_id))
    assert told == story_of(plan_id, user.rig.store.log(user.name))
    return told


def in_order(story, *wanted):
    told = iter(event.what for event in story.events)
    return all(what in told for what in wanted)


def said(story):
    return [event.text for event in story.events if event.what == "User said"]


async def test_a_story_runs_from_the_users_words_to_the_end_without_action_ids(rig):
    ana = await rig.user()
    card = await ana.say("Get me home", ride(dropoff="home"))
    await ana.press(card.actions[0])
    await rig.wait(minutes=4)
    told = story(ana)
    assert in_order(
        told, "User said", "Model", "Card shown", "User pressed", "Confirmed", "Sent", "Answered", "Completed"
    )
    assert "(assumed)" in str(told.events)
    assert not any(action.id in str(told.events) for action in card.actions)
    assert not any(event.trouble for event in told.events)


async def test_a_run_of_unchanged_polls_is_one_event(rig):
    ana = await rig.user()
    await ana.say("Get me home", ride(dropoff="home"))
    await rig.arm("late-driver")
    await ana.say("yes")
    await rig.wait(minutes=20)
    told = story(ana)
    assert max(event.times for event in told.events if event.what == "Checked") > 10
    assert len(told.events) < 30


async def test_what_went_wrong_is_told_and_marked(rig):
    ana = await rig.user()
    await ana.say("Get me home", ride(dropoff="home"))
    await rig.arm("lost-answer")
    await ana.say("yes")
    told = story(ana)
    assert in_order(told, "Sent", "Call failed", "Answer lost", "Went through", "Receipt")
    assert [event.what for event in told.events if event.trouble] == ["Call failed", "Answer lost"]


async def test_a_yes_to_one_plan_is_no_part_of_anothers_story(rig):
    ana = await rig.user()
    await ana.say("One home, one to work", [ride(dropoff="home"), ride(dropoff="work")])
    await ana.say("yes")
    stories = sorted((said(story(ana, plan)) for plan in (0, 1)), key=len)
    assert stories == [['"One home, one to work"'], ['"One home, one to work"', '"yes"']]


async def test_a_story_can_be_told_from_an_export(rig):
    ana = await rig.user()
    await ana.say("Get me home", ride(dropoff="home"))
    await ana.say("yes")
    rows = json.loads(json.dumps([entry_as_json("ana", entry) for entry in rig.store.log("ana")]))
    facts = [KINDS[row["kind"]].model_validate_json(json.dumps(row["body"])) for row in rows]
    entries = [
        Entry(row["seq"], datetime.fromisoformat(row["at"]), row["cause"], fact)
        for row, fact in zip(rows, facts, strict=True)
    ]
    assert story_of(ana.plans[0].id, entries) == story(ana)


@pytest.mark.processes
async def test_a_story_is_told_from_an_exported_log_with_no_database(rig, tmp_path):
    ana = await rig.user()
    await ana.say("Get me home", ride(dropoff="home"))
    await rig.arm("no-cars")
    await ana.press((await ana.say("yes")).actions[0])
    await rig.arm("outage", seconds=3600)
    await rig.wait(minutes=10)
    here, elsewhere, plan = Sayso(rig.settings.home), Sayso(tmp_path / "nowhere"), ana.plans[0].id
    assert f"ana {plan} since" in here.run("unresolved").stdout
    told = here.run("why", plan, "--user", "ana").stdout
    assert all(word in told for word in ("Refused", "Fell back", "No news"))

    file = tmp_path / "log.jsonl"
    file.write_text(here.run("user", "export", "ana").stdout, encoding="utf-16", newline="\r\n")
    assert elsewhere.run("why", plan, "--log", str(file)).stdout == told
    assert not elsewhere.home.exists()
    lines = [json.dumps(entry_as_json("ana", entry)) for entry in rig.store.log("ana")]
    file.write_text("\n".join([*lines[:3], lines[3][:20]]))
    assert "line 4 is not a log entry" in complaint(elsewhere.run("why", plan, "--log", str(file)))


@pytest.mark.processes
async def test_a_repeats_id_tells_how_it_was_saved(rig):
    ana = await rig.user()
    repeat = await save(ana, commute(), "To work every weekday")
    here = Sayso(rig.settings.home)
    assert "To work every weekday" in here.run("why", repeat, "--user", "ana").stdout
    assert "has no plan" in complaint(here.run("why", "repeat:none", "--user", "ana"))
