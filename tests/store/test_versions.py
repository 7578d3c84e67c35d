"""An entry stays readable when its kind changes, and nothing is stored that could not be read."""

import json

import pytest

from sayso.core import entries as facts
from sayso.core.errors import UnstorableError
from sayso.reports.export import entry_as_json, read_export
from sayso.store import StoreError
from tests.store.damage import faults


@pytest.fixture
def first_version(monkeypatch):
    """Defining a kind again stands for running another version of Sayso."""
    monkeypatch.setitem(facts.KINDS, "test.tip", None)

    class Tip(facts.Fact):
        kind = "test.tip"
        dollars: int

    return Tip


def third_version():
    class Tip(facts.Fact):
        kind = "test.tip"
        upgrades = (lambda old: {"cents": old["dollars"] * 100}, lambda old: old | {"currency": "USD"})
        cents: int
        currency: str

    return Tip


async def append(rig, fact):
    rig.store.ensure_user("ana", "UTC")
    with rig.store.edit("ana") as tx:
        return tx.append(fact)


def last_fact(rig):
    return rig.store.latest("ana", 1)[0].fact


async def test_an_old_entry_is_read_through_each_upgrade_from_the_log_and_from_an_export(rig, first_version, tmp_path):
    lines = [await append(rig, it) for it in (facts.PlanOpened(plan="pl_A", intent=""), first_version(dollars=3))]
    (tmp_path / "log").write_text("\n".join(json.dumps(entry_as_json("ana", entry)) for entry in lines))
    today = third_version()(cents=300, currency="USD")
    assert (today.version, last_fact(rig), read_export(tmp_path / "log", "pl_A")[-1].fact) == (3, today, today)
    assert faults(rig) == []


async def test_an_older_worker_ignores_an_added_field(rig, first_version):
    class WithANote(first_version):
        note: str = ""

    await append(rig, WithANote(dollars=3, note="thanks"))
    assert last_fact(rig) == first_version(dollars=3)


async def test_an_older_worker_refuses_a_newer_version_and_says_why(rig, first_version):
    await append(rig, third_version()(cents=300, currency="USD"))
    facts.KINDS["test.tip"] = first_version
    with pytest.raises(StoreError, match="entry 2 of ana: it was written by a newer Sayso"):
        last_fact(rig)


@pytest.mark.parametrize(
    "change",
    [{"request": "Sam \ud83d"}, {"request": None}, {"body": json.loads("[" * 220 + "]" * 220)}],
    ids=["half a character", "the wrong type", "too deep"],
)
async def test_the_store_refuses_what_it_could_not_read_back(rig, change):
    with pytest.raises(UnstorableError, match="Writing"):
        await append(rig, facts.Writing(step="pl_A.1", request="POST /", body=None).but(**change))
    await rig.restart()
    assert (len(list(rig.store.log("ana"))), faults(rig)) == (1, [])
