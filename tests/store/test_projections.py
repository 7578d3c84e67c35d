"""Projections can be checked against the log, and dropped and rebuilt from it."""

from datetime import timedelta

import pytest

from sayso.cli import log
from sayso.cli.process import CommandError
from sayso.core.messages import plan_of
from sayso.scaffold.monitor import checks
from sayso.store import Store, StoreError, UserStore, projections
from tests.rig import ride
from tests.store.damage import faults, sql, tamper

pytestmark = pytest.mark.both_databases

DAMAGE = {
    "plans": ["DELETE FROM plans WHERE active", "DELETE FROM plans WHERE NOT active", "UPDATE plans SET active = true"],
    "checks": ["DELETE FROM checks", "UPDATE checks SET due_at = due_at + 1"],
    "charges": [
        "DELETE FROM charges",
        "UPDATE charges SET at = 0",
        "UPDATE charges SET body = (SELECT head FROM users)",
    ],
    "inbox": ["INSERT INTO inbox VALUES ('ana', 3)"],
    "outbox": ["INSERT INTO outbox (owner, seq, at) VALUES ('ana', 3, 0)"],
    "message_keys": ["DELETE FROM message_keys"],
    "conversation": ["UPDATE users SET conversation = head", "UPDATE users SET channel = 'telegram'"],
}


async def test_verifying_names_each_projection_that_disagrees_and_a_rebuild_mends_it(rig, ana):
    state, plans, heads = rig.store.state("ana"), ana.plans, rig.store.heads()
    for name, statements in DAMAGE.items():
        for statement in statements:
            sql(rig, statement)
            assert [f"the {name} projection disagrees" in fault for fault in faults(rig)] == [True], statement
            rig.store.rebuild("ana")
            assert (faults(rig), rig.store.state("ana"), ana.plans) == ([], state, plans)
    assert rig.store.heads() == heads


async def test_a_running_worker_sees_a_rebuild_and_the_open_card_still_works(rig, ana, operate, database_url):
    card = ana.heard[-1]
    sql(rig, "DELETE FROM plans")
    await rig.restart()
    assert rig.store.state("ana").plans == {}
    operate(rig.settings.home, database_url)
    with pytest.raises(CommandError, match="sayso log rebuild"):
        log.verify(None, None)
    log.rebuild()
    assert (await ana.press(card.actions[0])).kind == "receipt"
    assert [write["operation"] for write in await rig.writes()] == ["create", "create", "cancel"]


async def test_watching_a_booking_parses_none_of_its_users_other_plans(rig):
    ben = await rig.user("ben")
    await ben.say("Get me home", ride(dropoff="home"))
    booked = (await ben.say("yes")).step
    await ben.say(
        "And to work in 9 hours", ride(dropoff="work", pickup="home", time="in 9 hours", time_means="departure")
    )
    other = plan_of((await ben.say("yes")).step)
    sql(rig, f"UPDATE plans SET body = (SELECT head FROM users WHERE name = 'ben') WHERE id = '{other}'")
    await rig.restart()
    rig.now += timedelta(seconds=30)
    await checks.check_step(rig.app.deps, UserStore(rig.app.store, "ben"), booked)
    assert rig.store.plan("ben", plan_of(booked)).steps[booked].tracking.heard_at == rig.now
    with pytest.raises(StoreError, match=f"Cannot read {other} of ben: `sayso log rebuild`"):
        rig.store.state("ben")


async def test_a_broken_log_is_not_rebuilt_from_and_holds_up_no_other_user(rig, ana, operate, database_url):
    await rig.user("ben")
    plans = ana.plans
    sql(rig, "UPDATE users SET channel = 'telegram' WHERE name = 'ben'")
    tamper(rig, "DELETE FROM log WHERE owner = 'ana' AND kind = 'gate.claimed'")
    operate(rig.settings.home, database_url)
    with pytest.raises(CommandError, match=r"log of ana, as entry \d+ is missing"):
        log.rebuild()
    assert (ana.plans, next(rig.store.verify("ben")).fault) == (plans, None)


async def test_an_erased_user_stays_erased_and_one_added_again_starts_afresh(rig, ana, operate, database_url):
    rig.store.erase("ana")
    operate(rig.settings.home, database_url)
    log.rebuild()
    assert rig.store.users() == []
    ana = await rig.user()
    log.rebuild()
    assert (ana.plans, faults(rig)) == ([], [])


@pytest.mark.parametrize("version", [projections.VERSION - 1, projections.VERSION + 1])
async def test_projections_by_another_version_are_rebuilt_before_they_are_read(rig, ana, version):
    state = rig.store.state("ana")
    other_format = f"UPDATE users SET conversation = head, projection_version = {version}, rebuilds = rebuilds + 1"
    sql(rig, other_format)
    assert rig.store.state("ana") == state
    sql(rig, other_format)
    assert (await ana.say("yes")).kind == "receipt"
    assert faults(rig) == []


async def test_a_user_who_cannot_be_read_shuts_nobody_out_and_can_be_erased(rig, ana, database_url):
    await rig.user("ben")
    tamper(rig, "DELETE FROM log WHERE owner = 'ana' AND seq = 7")
    sql(rig, "UPDATE users SET projection_version = 1")
    store = Store.open(rig.settings.home, lambda: rig.now, database_url)
    with pytest.raises(StoreError, match="entry 7 is missing"):
        store.state("ana")
    store.erase("ana")
    assert [store.state(user).chat.channel for user in store.users()] == ["test"]
    store.close()
