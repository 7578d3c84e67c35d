"""Backups, restores, and a database that fails."""

import shutil

import pytest

from sayso.cli import keeping
from sayso.cli.process import CommandError
from sayso.store import Store, StoreError
from tests.rig import Rig, ride

HOME = ride(dropoff="home")


def use(monkeypatch, home, url=None):
    monkeypatch.setenv("SAYSO_HOME", str(home))
    monkeypatch.setenv("SAYSO_DATABASE_URL", url or "")


@pytest.mark.both_databases
@pytest.mark.parametrize("into", ["sqlite", "postgres"])
async def test_a_restore_keeps_chains_and_bookings_and_voids_every_card(
    rig, database_url, into, request, tmp_path, monkeypatch
):
    ana = await rig.user()
    await ana.say("at 7", ride(dropoff="work", time="7pm", time_means="departure"))
    await ana.say("yes")
    card, saved, heads = await ana.say("home", HOME), tmp_path / "backup", tmp_path / "heads"
    use(monkeypatch, rig.settings.home, database_url)
    keeping.backup(saved)
    await ana.press(card.actions[0])  # which the backup knows nothing of
    keeping.verify(None, heads)

    home, url = tmp_path / "new", request.getfixturevalue("postgres").new_database() if into == "postgres" else None
    home.mkdir()
    shutil.copy(rig.settings.home / "sayso.key", home)
    use(monkeypatch, home, url)
    keeping.restore(saved)
    keeping.verify(None, None)
    with pytest.raises(CommandError, match="does not verify"):
        keeping.verify(heads, None)
    with pytest.raises(StoreError, match="already holds users"):
        keeping.restore(saved)

    restored = Rig(home, database_url=url)
    restored.network, restored.control = rig.network, rig.control
    async with restored:
        ana = await restored.user(sample=False)
        await ana.press(card.actions[0])
        assert ("restored from a backup" in ana.heard[0].text, len(await rig.bookings())) == (True, 2)
        rig.now = restored.now = rig.now.replace(day=11, hour=1)
        await restored.wait(5)
        assert ana.plans[-1].state == "completed"


async def test_a_backup_is_never_written_over_a_file_nor_restored_under_another_key(rig, tmp_path, monkeypatch):
    await rig.user()
    use(monkeypatch, rig.settings.home)
    keeping.backup(saved := tmp_path / "backup")
    with pytest.raises(CommandError, match="already exists"):
        keeping.backup(saved)
    use(monkeypatch, home := tmp_path / "new")
    with pytest.raises(CommandError, match="First put the sayso"):
        keeping.restore(saved)
    home.mkdir()
    (home / "sayso.key").write_text("ab" * 32)
    with pytest.raises(CommandError, match="Nothing was restored"):
        keeping.restore(saved)
    assert not Store.exists(home)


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
    ana.line.send("yes")
    for connection in rig.store.database._idle:  # SQLite then fails just as it does with no room on the disk
        cursor = connection.cursor()
        cursor.execute("VACUUM")
        [(pages,)] = cursor.execute("PRAGMA page_count").fetchall()
        cursor.execute(f"PRAGMA max_page_count = {pages + spare_pages}")
    with pytest.raises(StoreError, match="full"):
        await ana.handled()
        while True:
            ana.line.send("/plans")
            await ana.handled()
    await rig.restart()
    await ana.handled()
    await rig.wait(minutes=6)
    await ana.listen()
    assert len(await rig.writes()) <= 1
    assert ana.plans[0].state == "completed" if await rig.bookings() else ana.heard[-1].actions
    assert (rig.store.waiting_users(), next(rig.store.verify())[2]) == ([], None)
