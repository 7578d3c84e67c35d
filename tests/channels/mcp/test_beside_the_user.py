"""A host shares the user's conversation, and must not spoil it."""

from sayso.core.conversation import MOST_A_MINUTE
from sayso.core.messages import Kind
from sayso.scaffold.agent_api.actions import AgentActions
from sayso.scaffold.unit_of_work import OvertakenError
from tests.channels.mcp.hosts import host_of


async def test_a_flood_from_the_host_leaves_the_user_room_to_answer(rig):
    ana = await rig.user()
    async with host_of(rig, "ana") as host:
        await host.call("find_ride", then="propose", dropoff="home")
        for _ in range(MOST_A_MINUTE):
            await host.call("status")
    (card,) = await ana.listen()
    await rig.connection("ana", "test").press(card.actions[0].id)
    assert (await ana.handled()).kind is Kind.RECEIPT


async def test_polling_does_not_push_out_what_the_user_said(rig):
    await rig.user()
    said = rig.store.state("ana").chat.recent
    async with host_of(rig, "ana") as host:
        for _ in range(12):
            await host.call("status")
    assert set(said) <= set(rig.store.state("ana").chat.recent)


async def test_a_request_can_start_from_a_quote(rig):
    await rig.user()
    async with host_of(rig, "ana") as host:
        assert "id" not in await host.call("find_ride", then="quote", dropoff="home")
        assert "card" in await host.call("find_ride", then="propose", from_quote=True)


async def test_a_card_number_is_kept_out_of_the_log(rig):
    ana = await rig.user()
    async with host_of(rig, "ana") as host:
        await host.call("note", places=[{"name": "card", "address": "4111 1111 1111 1111"}])
    assert "[card ending 1111]" in ana.log_text
    assert "4111 1111" not in ana.log_text


async def test_a_call_that_fails_is_explained_to_the_host_and_not_to_the_user(rig, monkeypatch):
    def overtaken(*_):
        raise OvertakenError

    ana = await rig.user()
    monkeypatch.setattr(AgentActions, "look", overtaken)
    async with host_of(rig, "ana") as host:
        assert "That changed" in (await host.call("look"))["error"]
    assert await ana.listen() == []
