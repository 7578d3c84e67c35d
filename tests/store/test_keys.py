"""Only a database's own key opens it, and that key can be replaced."""

import shutil

import pytest

from sayso.cli import backup, key
from sayso.cli.process import CommandError
from sayso.core import entries as facts
from sayso.scaffold.inbound import invitations
from sayso.service.runner import runner_for
from sayso.store import Store, StoreError, chain, rotation
from sayso.store.keys import add_key, read_ring
from sayso.store.tables import log
from tests.rig import Rig
from tests.store.damage import faults, sql, tamper

pytestmark = pytest.mark.both_databases


@pytest.fixture
def key_file(rig, operate, database_url):
    operate(rig.settings.home, database_url)
    return rig.settings.home / "sayso.key"


def everything(rig):
    return [sql(rig, f"SELECT * FROM {table}") for table in ("users", "log", "secrets", "identities")]


async def test_a_wrong_key_is_refused_before_anything_is_written(rig, ana, key_file):
    before = everything(rig)
    key_file.write_text("ab" * 32)
    with pytest.raises(StoreError, match="is not the one"):
        rig.settings.open_store()
    assert everything(rig) == before


@pytest.mark.sqlite_only
async def test_a_file_with_no_user_takes_another_key(rig, key_file):
    key_file.write_text("ab" * 32)
    await rig.restart()
    await rig.user()
    assert faults(rig) == []


async def test_sign_ins_tokens_webhooks_and_cards_survive_two_rotations(rig, ana, key_file):
    card, heads, invitation = ana.heard[-1], rig.store.heads(), invitations.invite(rig.store, "ana", local=True)
    rig.store.identities.bind("web", "a-cookie", "ana")
    rig.store.secrets.put("a token", "the operator's", rig.now.replace(year=2030))
    rig.store.secrets_of("ana").put("a token", "hers", rig.now.replace(year=2030))
    for number in range(2):
        key.rotate()
        await rig.restart()
        await rig.user(f"user{number}")
    assert [fault for *_, fault in rig.store.verify(earlier=heads)] == [None] * 3
    owners = rig.store.identities.owner("web", "a-cookie"), rig.store.identities.owner("invitation", invitation)
    assert owners == ("ana", "ana")
    assert (rig.store.secrets.get("a token"), rig.store.secrets_of("ana").get("a token")) == ("the operator's", "hers")
    assert rig.store.due_checks.watching("uber", ana.step.booking.reference) == [("ana", card.step)]
    assert (await ana.press(card.actions[0])).kind == "receipt"
    assert (len(key_file.read_text().split()), key_file.stat().st_mode & 0o077) == (3, 0)


async def test_neither_the_old_key_nor_the_new_opens_the_data_alone(rig, ana, key_file):
    [(wrapped,)] = sql(rig, "SELECT wrapped_key FROM users")
    key.rotate()
    [(rewrapped,)] = sql(rig, "SELECT wrapped_key FROM users")
    assert any(rewrapped in path.read_bytes() for path in rig.settings.home.iterdir()) or rig.settings.database_url
    assert not any(wrapped in path.read_bytes() for path in rig.settings.home.iterdir())
    for line in key_file.read_text().split():
        key_file.write_text(line)
        with pytest.raises(StoreError, match="Put that file back whole"):
            rig.settings.open_store()


async def test_a_worker_that_still_holds_the_old_key_writes_nothing(rig, ana, key_file):
    key.rotate()
    before = everything(rig)
    with pytest.raises(StoreError, match="is not the one"):
        rig.store.ensure_user("ben", "UTC")
    with pytest.raises(StoreError, match="is not the one"):
        await ana.connection.send("yes")
    assert everything(rig) == before


@pytest.mark.parametrize(
    ("forgery", "finding"), [("extend", "was altered"), ("cut", "ends at"), ("unanchor", "entry 1")]
)
async def test_the_old_key_can_no_longer_forge_a_log(rig, ana, key_file, forgery, finding):
    old, head = read_ring(key_file).newest, rig.store.heads()["ana"]
    key.rotate()
    if forgery == "extend":
        row = chain.to_row("ana", facts.Entry(head.seq + 1, rig.now, None, facts.MemoryOffered()), old)
        with rig.store.database.writing() as session:
            session.run(log.insert(), **row, hash=chain.link(head.hash, row, old))
    else:
        tamper(rig, f"DELETE FROM log WHERE seq = {head.seq}")
    sql(rig, "UPDATE users SET (seq, head) = (SELECT seq, hash FROM log ORDER BY seq DESC LIMIT 1)")
    if forgery == "unanchor":
        sql(rig, "UPDATE users SET anchor = NULL")
    store = rig.settings.open_store()
    assert finding in next(store.verify()).fault
    store.close()


async def test_a_rotation_that_dies_half_way_is_finished_at_the_next_start(rig, ana, key_file, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    before = everything(rig)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(rotation, "_rehash_column", die)
        key.rotate()
    assert (everything(rig), len(key_file.read_text().split())) == (before, 2)
    await rig.restart()
    assert (await ana.say("yes")).kind == "receipt"
    [(wrapped,)] = sql(rig, "SELECT wrapped_key FROM users")
    assert (bool(read_ring(key_file).newest.unwrap("ana", wrapped)), faults(rig)) == (True, [])


async def test_the_key_is_not_rotated_while_a_worker_runs(rig, ana, key_file):
    before = key_file.read_text()
    async with runner_for(rig.app, rig.settings).running():
        with pytest.raises(CommandError, match="stop every server"):
            key.rotate()
    assert key_file.read_text() == before


async def test_a_backup_from_before_a_rotation_restores_under_the_ring(rig, ana, key_file, operate, tmp_path):
    rig.store.identities.bind("telegram", "1001", "ana")
    backup.backup(tmp_path / "backup")
    (home := tmp_path / "new").mkdir()
    add_key(shutil.copy(key_file, home / "sayso.key"))
    operate(home)
    backup.restore(tmp_path / "backup")
    async with Rig(home) as restored:
        assert (faults(restored), restored.store.identities.owner("telegram", "1001")) == ([], "ana")
        assert len(list(restored.store.plans("ana"))) == 2
    shutil.copy(key_file, home)
    with pytest.raises(StoreError, match="is not the one"):
        Store.open(home, lambda: rig.now)
