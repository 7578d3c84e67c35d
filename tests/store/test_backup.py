"""Backups, restores, and a database that fails."""

import re
import shutil

import pytest

from sayso.channels.mcp import issue_token, tokens
from sayso.channels.web import sessions
from sayso.cli import backup, log
from sayso.cli.process import CommandError
from sayso.scaffold.inbound import invitations
from sayso.scaffold.turns import account_linking
from sayso.store import Store, StoreError
from tests.rig import Rig, ride
from tests.store.damage import faults, sql, tamper

HOME = ride(dropoff="home")


@pytest.mark.both_databases
@pytest.mark.parametrize("into", ["sqlite", pytest.param("postgres", marks=pytest.mark.processes)])
async def test_a_restore_keeps_chains_and_bookings_and_voids_every_card(
    rig, database_url, into, request, tmp_path, operate
):
    ana = await rig.user()
    await ana.say("at 7", ride(dropoff="work", time="7pm", time_means="departure"))
    await ana.say("yes")
    card, saved, heads = await ana.say("home", HOME), tmp_path / "backup", tmp_path / "heads"
    operate(rig.settings.home, database_url)
    backup.backup(saved)
    await ana.press(card.actions[0])  # which the backup knows nothing of
    log.verify(None, heads)

    home, url = tmp_path / "new", request.getfixturevalue("postgres").new_database() if into == "postgres" else None
    home.mkdir()
    shutil.copy(rig.settings.home / "sayso.key", home)
    operate(home, url)
    backup.restore(saved)
    log.verify(None, None)
    with pytest.raises(CommandError, match="does not verify"):
        log.verify(heads, None)
    with pytest.raises(StoreError, match="already holds users"):
        backup.restore(saved)

    restored = Rig(home, database_url=url)
    restored.network, restored.control = rig.network, rig.control
    async with restored:
        ana = await restored.user(sample=False)
        await ana.press(card.actions[0])
        assert ("restored from a backup" in ana.heard[0].text, len(await rig.bookings())) == (True, 2)
        rig.now = restored.now = rig.now.replace(day=11, hour=1)
        await restored.wait(5)
        assert ana.plans[-1].state == "completed"


async def test_a_backup_is_never_written_over_a_file_nor_restored_under_another_key(rig, tmp_path, operate):
    await rig.user()
    operate(rig.settings.home)
    backup.backup(saved := tmp_path / "backup")
    with pytest.raises(CommandError, match="already exists"):
        backup.backup(saved)
    operate(home := tmp_path / "new")
    with pytest.raises(CommandError, match="First put the sayso"):
        backup.restore(saved)
    home.mkdir()
    (home / "sayso.key").write_text("ab" * 32)
    with pytest.raises(CommandError, match="Nothing was restored"):
        backup.restore(saved)
    assert not Store.exists(home)


async def test_a_backup_that_would_not_restore_is_kept_and_says_so(rig, ana, tmp_path, operate):
    tamper(rig, "DELETE FROM log WHERE seq = 7")
    operate(rig.settings.home)
    with pytest.raises(CommandError, match=r"would NOT restore.*for ana, entry 7 is missing"):
        backup.backup(tmp_path / "backup")
    assert (tmp_path / "backup").exists()


async def test_a_restore_mends_projections_and_revives_no_way_in_but_a_linked_chat(tmp_path, operate):
    async with Rig(tmp_path, public_url="https://sayso.example") as rig:
        ana = await rig.user()
        await ana.say("home", HOME)
        state = re.search(r"state=(\w+)", (await ana.say("/link lyft")).text)[1]
        invitation, token = invitations.invite(rig.store, "ana"), issue_token(rig.store, "ana")
        rig.store.identities.bind(sessions.CHANNEL, cookie := sessions.new_secret(), "ana", sessions.LIFE)
        rig.store.identities.bind("telegram", "1001", "ana")
        sql(rig, "DELETE FROM plans")
        operate(tmp_path)
        backup.backup(tmp_path / "backup")
    for path in tmp_path.glob("sayso.db*"):
        path.unlink()
    backup.restore(tmp_path / "backup")
    async with rig:
        deps = rig.app.deps
        assert invitations.join(rig.store, deps, invitation, "web", None) is None
        assert await sessions.owner(rig.app.store, cookie) is None
        assert tokens.bearer(rig.store, f"Bearer {token}", "http://localhost", rig.now) is None
        assert account_linking.come_back(rig.store, deps, "lyft", state, "a-code") is None
        assert (rig.store.identities.kinds("ana"), len(ana.plans), faults(rig)) == (["telegram"], 1, [])


async def test_a_machine_without_the_databases_key_is_refused(postgres, tmp_path):
    url = postgres.new_database()
    async with Rig(tmp_path / "first", database_url=url) as rig:
        await rig.user(sample=False)
    with pytest.raises(StoreError, match="is missing"):
        Store.open(tmp_path / "second", lambda: rig.now, url)
    (tmp_path / "second/sayso.key").write_text("ab" * 32)
    with pytest.raises(StoreError, match="copy it from the first machine"):
        Store.open(tmp_path / "second", lambda: rig.now, url)


@pytest.mark.parametrize("spare_pages", range(0, 12, 2))
async def test_on_a_full_disk_nothing_acknowledged_is_lost_and_nothing_is_booked_twice(rig, spare_pages):
    ana = await rig.user()
    await ana.say("home", HOME)
    await ana.connection.send("yes")
    for connection in rig.store.database._pool._idle:  # SQLite then fails just as it does with no room on the disk
        cursor = connection.cursor()
        cursor.execute("VACUUM")
        [(pages,)] = cursor.execute("PRAGMA page_count").fetchall()
        cursor.execute(f"PRAGMA max_page_count = {pages + spare_pages}")
    with pytest.raises(StoreError, match="full"):
        await ana.handled()
        while True:
            await ana.connection.send("/plans")
            await ana.handled()
    await rig.restart()
    await ana.handled()
    await rig.wait(minutes=6)
    await ana.listen()
    assert len(await rig.writes()) <= 1
    assert ana.plans[0].state == "completed" if await rig.bookings() else ana.heard[-1].actions
    assert (rig.store.waiting_users(), next(rig.store.verify())[2]) == ([], None)
