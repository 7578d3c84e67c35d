"""A turn takes few trips to the store, and leaves nothing behind in the inbox."""

import pytest

from sayso.scaffold.inbound.inbox import words
from sayso.store import Store
from tests.rig import ride
from tests.store.damage import tamper

HOME = ride(dropoff="home")


async def test_a_search_shares_its_commit_with_the_proposal_and_the_card_with_the_turns_end(rig):
    ana, commits = await rig.user(), []
    rig.store.listeners.append(lambda _, entries: commits.append([entry.fact.kind for entry in entries]))
    await ana.say("home", HOME)
    assert commits == [
        ["message.received"],
        ["turn.began"],
        ["model.answered", "plan.opened", "step.added"],
        ["step.revised"],
        ["provider.called", "step.offered", "gate.proposed"],
        ["tool.called", "message.sent", "turn.ended"],
        ["message.delivered"],
    ]


@pytest.mark.both_databases
async def test_a_message_that_another_process_stores_during_a_turn_is_handled_next(rig, database_url):
    ana, other = await rig.user(), Store.open(rig.settings.home, lambda: rig.now, database_url)

    def interrupt(_):
        with other.edit("ana") as tx:
            ana.connection.route.receive(tx, words("/plans"), None)
        return "Hello."

    await ana.say("hello", interrupt)
    other.close()
    assert (len(ana.heard), ana.busy, ana.connection.busy) == (2, False, False)


async def test_a_yes_to_a_card_that_can_no_longer_be_read_books_nothing(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    tamper(rig, f"UPDATE log SET body = hash WHERE seq = {rig.store.state('ana').chat.focus.seq}")
    await ana.say("yes")
    assert (await rig.bookings(), ana.busy) == ([], False)
