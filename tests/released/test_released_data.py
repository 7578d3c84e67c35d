"""What a release stored opens whole in every later one. Never change its folder, or what is expected of it."""

import gzip
import hashlib
import json
import shutil
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from sayso.core.entries import Proposed
from sayso.core.lifecycle import DRAFTS, ENDINGS, State
from sayso.core.state import UserState
from sayso.flights import FileEventStore, get_run_trace
from sayso.reports.export import entry_as_json, read_export
from sayso.reports.plans import plan_as_json, real_plans
from sayso.reports.threads import entries_around
from sayso.reports.why import story_of
from sayso.scaffold.inbound import invitations
from sayso.store import Store, projections
from tests.channels.web.site import Site
from tests.cli.driving import Sayso
from tests.rig import ride, rows


@pytest.fixture
def exported(release):
    (path := release / "log.jsonl").write_bytes(gzip.decompress((release / "log.jsonl.gz").read_bytes()))
    return path


def as_far_as(then, now):
    """What is read now, without any keys that a later version has added."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], now[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [as_far_as(*pair) for pair in zip(then, now, strict=True)]
    return now


def steps_of(rig, *users):
    return [step for user in users for plan in rig.store.plans(user) for step in plan.steps.values()]


async def test_it_holds_a_step_in_every_state(rig):
    held = {step.state for step in steps_of(rig, *rig.store.users())}
    assert held - DRAFTS == set(State) - DRAFTS and held & DRAFTS


async def test_every_entry_and_plan_reads_as_it_did(rig, expected, exported):
    entries = [json.loads(line) for line in exported.read_text().splitlines()]
    read = [entry_as_json(user, entry) for user in rig.store.users() for entry in rig.store.log(user)]
    assert all(now.pop("version") >= then.pop("version") for then, now in zip(entries, read, strict=True))
    assert as_far_as(entries, read) == entries
    plans = {user: [*map(plan_as_json, real_plans(rig.store.plans(user)))] for user in rig.store.users()}
    assert as_far_as(expected["plans"], plans) == expected["plans"]


async def test_the_stored_state_is_still_what_the_log_folds_to(rig):
    for user in rig.store.users():
        state = UserState()
        for entry in rig.store.log(user):
            state = state.after(entry)
        assert state.pruned() == rig.store.state(user)
        assert list(state.plans.values()) == list(rig.store.plans(user))[::-1]


async def test_each_plans_story_is_told_from_the_log_and_from_its_export(rig, expected, exported):
    for user, plans in expected["plans"].items():
        for plan in plans:
            for entries in (entries_around(rig.store, user, plan["id"]), read_export(exported, plan["id"])):
                assert story_of(plan["id"], entries).plan.state == plan["state"]


@pytest.mark.processes
def test_its_chains_settings_spending_and_searches_are_whole(release, expected):
    sayso = Sayso(release / "home")
    verified = sayso.run("log", "verify", "--against", release / "heads.json")
    chains = len(expected["plans"]) + 1  # the last is an erased user's
    assert (verified.returncode, verified.stdout.count(": intact"), verified.stderr) == (0, chains, "")
    assert sayso.run("spend", "--csv").stdout.splitlines() == expected["spend"]
    searches = FileEventStore.open(release / "home/events.jsonl")
    traces = {name: json.loads(get_run_trace(searches, name).to_json()) for name in expected["trace"]}
    assert as_far_as(expected["trace"], traces) == expected["trace"]


async def test_every_failure_has_its_cause_and_every_plan_a_page(rig):
    causes = {step.reason for step in steps_of(rig, "ana") if step.state is State.FAILED}
    assert causes == {"the provider refused it: No drivers are available.", "the request never reached the provider"}
    ana = await Site(rig).user(sample=False)
    for path in ("/plans", *(f"/plans/{plan.id}" for plan in real_plans(ana.plans))):
        assert (await ana.open(path)).status_code == 200


async def test_every_stored_digest_still_holds(rig):
    cards = [it.fact for user in rig.store.users() for it in rig.store.log(user) if isinstance(it.fact, Proposed)]
    assert any(card.proposal.offer.itinerary for card in cards) and any(card.proposal.edit for card in cards)
    assert [card.proposal.digest for card in cards] == [card.digest for card in cards]


@pytest.mark.processes
def test_a_wrong_key_is_refused_before_the_data_is_even_migrated(release):
    before = (release / "home/sayso.db").read_bytes()
    (release / "home/sayso.key").write_text("ab" * 32)
    refused = Sayso(release / "home").run("user", "add", "fay")
    assert (refused.returncode, "sayso.key is not the one" in refused.stderr) == (1, True)
    assert (release / "home/sayso.db").read_bytes() == before


@pytest.mark.processes
def test_its_database_restores_as_a_backup_and_takes_a_new_key(release, expected):
    (release / "home/sayso.db").rename(release / "backup")
    sayso = Sayso(release / "home")
    commands = (("restore", release / "backup"), ("key", "rotate"), ("log", "rebuild"))
    for command in (*commands, ("log", "verify", "--against", release / "heads.json")):
        result = sayso.run(*command)
        assert (result.returncode, result.stderr) == (0, "")
    assert sayso.run("spend", "--csv").stdout.splitlines() == expected["spend"]


async def test_its_linked_chats_and_invitations_still_work(rig, expected):
    assert rig.store.identities.owner("telegram", "1001") == "ben"
    assert invitations.join(rig.store, rig.app.deps, expected["invitation"], "web", None) == "cho"


async def test_its_open_card_books_once_and_its_rules_and_memories_apply(rig):
    before, ana = len(await rig.bookings()), await rig.user("ana", sample=False)
    await ana.say("To JFK on Saturday at 6am", key="message-1")  # a repeat, which asks nothing of the model
    card = [fact.message for fact in ana.facts("message.sent") if fact.message.card][-1]
    assert (await ana.press(card.actions[0])).kind == "receipt"
    await ana.press(card.actions[0])
    assert len(await rig.bookings()) == before + 1
    await ana.say("/new")
    shown = rows(await ana.say("From the gym to home", ride(pickup="gym", dropoff="home")))
    assert (shown["dropoff"].text, shown["product"].source) == ("12 Elm Street, New York", "rule")


async def test_whatever_was_under_way_is_followed_to_its_end_and_not_sent_again(rig, expected):
    before = await rig.writes()
    await (await rig.user("dee", sample=False)).handled()
    await rig.wait(minutes=2)
    await rig.wait(hours=24 * 20)
    assert Counter(step.state for step in steps_of(rig, "ben", "cho", "dee")) == {State.COMPLETED: 3}
    assert {step.state for step in steps_of(rig, "ana")} <= ENDINGS
    assert await rig.writes() == before


async def test_a_change_in_what_the_log_folds_to_raises_the_projections_version(release, expected):
    """Without that, stored projections would not be rebuilt. Once it is raised, put the new hash here."""
    home = shutil.copytree(Path(__file__).parent / "0.1.0/home", release / "first")
    with closing(Store.open(home, lambda: datetime.fromisoformat(expected["now"]) + timedelta(days=999))) as store:
        chats = [store.state(user).chat.model_dump_json() for user in store.users()]
        plans = [plan.model_dump_json() for user in store.users() for plan in store.plans(user)]
        folded = json.dumps([chats, plans, sorted(map(str, store.due_checks.due()))])
    assert (projections.VERSION, hashlib.sha256(folded.encode()).hexdigest()[:12]) == (8, "ea107ecff764")


async def test_a_booking_that_has_not_changed_is_no_news_to_a_later_version(rig):
    booked = [it for it in steps_of(rig, *rig.store.users()) if it.domain in ("flight", "stay") and it.booking]
    await rig.wait(hours=7)
    later = {step.id: step for step in steps_of(rig, *rig.store.users())}
    assert {step.domain for step in booked} == {"flight", "stay"}
    for step in booked:
        assert later[step.id].tracking.heard_at > step.tracking.heard_at
        assert later[step.id].booking == step.booking
