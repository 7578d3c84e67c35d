"""The log is append-only, encrypted and chained, and everything else follows from it."""

from datetime import datetime
from functools import reduce

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.exc import DBAPIError

from sayso.core import entries as facts
from sayso.core.lifecycle import IllegalMoveError
from sayso.core.state import UserState
from sayso.store import Store, StoreError, database, tables
from tests.store.damage import sql, tamper

pytestmark = pytest.mark.both_databases


async def test_a_booking_has_a_whole_chain_from_its_ending_back_to_the_words_that_asked_for_it(rig, ana):
    entries = list(rig.store.log("ana"))
    assert [entry.seq for entry in entries] == list(range(1, len(entries) + 1))
    story = [entry.fact.kind for entry in rig.store.plan_entries("ana", ana.plans[-1].id)]
    milestones = ["plan.opened", "step.revised", "step.offered", "gate.proposed", "message.sent", "gate.confirmed"]
    milestones += ["gate.claimed", "provider.writing", "attempt.succeeded", "booking.changed", "step.ended"]
    assert [kind for kind in dict.fromkeys(story) if kind in milestones] == milestones

    for kind, words in (("gate.proposed", "Get me home"), ("step.ended", "yes")):
        entry = next(entry for entry in entries if entry.fact.kind == kind)
        while entry.cause:
            entry = entries[entry.cause - 1]
        assert entry.fact.text == words


async def test_projections_rebuilt_from_the_log_equal_the_stored_ones(rig, ana):
    await rig.restart()
    rebuilt = reduce(UserState.after, rig.store.log("ana"), UserState())
    assert rebuilt.pruned() == rig.store.state("ana")
    assert list(rebuilt.plans.values()) == ana.plans[::-1]


async def test_no_personal_text_or_token_is_readable_in_the_data_folder(rig, ana):
    stored = b"".join(path.read_bytes() for path in rig.settings.home.iterdir())
    stored += repr([sql(rig, f"SELECT * FROM {table.name}") for table in tables.metadata.sorted_tables]).encode()
    token = rig.store.secrets.get(next(name for [name] in sql(rig, "SELECT name FROM secrets") if "uber" in name))
    assert b"message.received" in stored
    for text in ("Elm Street", "Get me home", "2125550123", "a-channels-id", token):
        assert text.encode() not in stored
    logged = ana.log_text
    assert "Get me home" in logged and "/guests/trips" in logged
    assert token not in logged
    assert "sandbox-secret" not in logged


def test_a_new_data_folder_is_private(tmp_path):
    store = Store.open(tmp_path / "new", datetime.now)
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "new", *(tmp_path / "new").iterdir())} == {0}
    store.close()


async def test_a_card_number_that_a_user_types_is_never_stored_or_shown_to_a_model(rig, ana):
    await ana.say("pay with 4242 4242 4242 4242, and ring +49 30 1234 5678 901", "I can't take cards.")
    assert rig.model.prompts[-1].message == "pay with [card ending 4242], and ring +49 30 1234 5678 901"
    assert ana.facts("message.received")[-1].text == rig.model.prompts[-1].message


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE log SET kind = 'x' WHERE seq = 3",
        "DELETE FROM log WHERE seq = 3",
        "DELETE FROM log",
        None,
    ],
)
async def test_the_database_refuses_to_change_an_entry(rig, ana, statement):
    own = (
        "TRUNCATE log" if rig.store.database.is_shared else "INSERT OR REPLACE INTO log SELECT * FROM log WHERE seq = 3"
    )
    with pytest.raises(DBAPIError, match="append-only"):
        sql(rig, statement or own)


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("UPDATE log SET body = (SELECT body FROM log WHERE seq = 8) WHERE seq = 7", "entry 7 was altered"),
        ("UPDATE log SET body = 'text' WHERE seq = 7", "entry 7 was altered"),
        ("UPDATE log SET at = at + 1 WHERE seq = 7", "entry 7 was altered"),
        ("UPDATE log SET seq = seq + 1000 WHERE seq = 7", "entry 7 is missing"),
        ("UPDATE log SET actor = 'operator' WHERE seq = 7", "entry 7 was altered"),
        ("DELETE FROM log WHERE seq = 7", "entry 7 is missing"),
        ("DELETE FROM log WHERE seq > 7", "ends at entry 7"),
        ("DELETE FROM users", "user was removed"),
    ],
)
async def test_verifying_names_what_was_tampered_with(rig, ana, statement, finding):
    assert [problem for *_, problem in rig.store.verify()] == [None]
    tamper(rig, statement)
    [(_, _, problem)] = rig.store.verify()
    assert finding in problem


@pytest.mark.sqlite_only
async def test_verifying_survives_a_column_of_the_wrong_type(rig, ana):
    tamper(rig, "UPDATE log SET at = 'noon', plan = x'00' WHERE seq = 7")
    assert "entry 7 was altered" in next(rig.store.verify())[2]


async def test_verifying_names_the_first_of_two_entries_that_were_swapped(rig, ana):
    tamper(rig, "UPDATE log SET seq = seq - 100 WHERE seq IN (7, 8)")
    sql(rig, "UPDATE log SET seq = -85 - seq WHERE seq < 0")
    assert "entry 7 was altered or moved" in next(rig.store.verify())[2]


async def test_saved_heads_expose_a_tail_that_was_cut_and_covered_up(rig, ana):
    saved = rig.store.heads()
    await ana.say("no")
    assert next(rig.store.verify(earlier=saved))[2] is None
    tamper(rig, "DELETE FROM log WHERE seq > 7")
    sql(rig, "UPDATE users SET seq = 7, head = (SELECT hash FROM log WHERE seq = 7)")
    rig.store.rebuild("ana")
    assert next(rig.store.verify())[2] is None
    assert "ends at entry 7" in next(rig.store.verify(earlier=saved))[2]
    with rig.store.edit("ana") as tx:
        for _ in range(saved["ana"].seq):
            tx.append(facts.MemoryOffered())
    assert "rewound" in next(rig.store.verify(earlier=saved))[2]


async def test_erasing_leaves_only_the_chain(rig, ana):
    rig.store.erase("ana")
    owned = [table.name for table in tables.metadata.sorted_tables if "owner" in table.c]
    assert [name for name in owned if sql(rig, f"SELECT 1 FROM {name} WHERE owner = 'ana'")] == ["log"]
    assert next(rig.store.verify())[2] is None


async def test_a_process_that_has_a_users_key_cached_reads_no_entry_once_another_has_erased_them(
    rig, ana, database_url
):
    other = Store.open(rig.settings.home, lambda: rig.now, database_url)
    assert other.entries("ana", [1])
    rig.store.erase("ana")
    with pytest.raises(StoreError, match="has been erased"):
        other.entries("ana", [1])
    other.close()


async def test_the_chain_verifies_without_the_users_key(rig, ana):
    sql(rig, "UPDATE users SET wrapped_key = NULL")
    assert [problem for *_, problem in rig.store.verify()] == [None]


async def test_an_illegal_move_rolls_back_everything_with_it(rig, ana):
    before = rig.store.state("ana")
    with pytest.raises(IllegalMoveError), rig.store.edit("ana") as tx:
        tx.append(facts.SessionEnded(reason="asked"))
        tx.append(facts.Ended(step=ana.step.id, state="failed", reason="a booked step cannot just fail"))
    assert rig.store.state("ana") == before


@pytest.mark.sqlite_only
async def test_commits_are_synced_to_a_write_ahead_log(rig):
    with rig.store.database.engine.connect() as connection:
        pragmas = [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "synchronous")]
    assert pragmas == ["wal", 2]


async def test_the_migrations_build_the_schema_that_the_code_uses(rig):
    config = Config()
    config.set_main_option("script_location", "sayso.store:migrations")
    assert ScriptDirectory.from_config(config).get_current_head() == database.SCHEMA
    with rig.store.database.engine.connect() as connection:
        ours = {"include_name": lambda name, kind, _: kind != "table" or not name.startswith("procrastinate_")}
        assert compare_metadata(MigrationContext.configure(connection, opts=ours), tables.metadata) == []


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rig: (rig.settings.home / "sayso.key").unlink(), "sayso.key is missing"),
        (lambda rig: (rig.settings.home / "sayso.key").write_text("oops"), "sayso.key is damaged"),
        (lambda rig: (rig.settings.home / "sayso.key").write_text("ab" * 32), "sayso.key is not the one"),
        (lambda rig: sql(rig, "UPDATE alembic_version SET version_num = '9999'"), "a newer Sayso"),
        (lambda rig: (rig.settings.home / "sayso.db").write_text("not a database" * 99), "not a database"),
    ],
)
@pytest.mark.sqlite_only
async def test_data_that_cannot_be_opened_is_refused_with_the_cause(rig, spoil, cause):
    await rig.user()
    rig.store.close()
    spoil(rig)
    with pytest.raises(StoreError, match=cause):
        Store.open(rig.settings.home, lambda: rig.now).state("ana")
