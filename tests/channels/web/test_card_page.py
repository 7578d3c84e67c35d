"""A card's own page, and signing in to reach it, leave the conversation where it is."""

import pytest

from sayso.channels.mcp import issue_token
from sayso.core.messages import Kind
from tests.channels.mcp.connecting import Assistant, connector
from tests.channels.web.site import Visitor, buttons, words


@pytest.fixture
async def site(rig):
    async with connector(rig) as site:
        yield site


@pytest.fixture
async def ana(site):
    """A user whose conversation is not on the web."""
    ana = await site.rig.user(sample=False)
    await ana.connection.send("/sample")
    await ana.listen()
    return ana


@pytest.fixture
def host(site, ana):
    host = Assistant(site)
    host.tokens = {"access_token": issue_token(site.store, "ana")}
    return host


async def proposed(host, dropoff="home"):
    return (await host.call("find_ride", then="propose", dropoff=dropoff))["awaiting_user"]["url"]


async def signed_in_at(site, url):
    visitor, link = Visitor(site, "ana"), site.invitation()
    assert (await visitor.open(url)).status_code == 401
    assert "leaves your conversation where it is" in (await visitor.open(link)).text
    assert site.url + (await visitor.post(link)).headers["location"] == url
    await visitor.open(url)
    return visitor


async def pressed(visitor, url, action):
    assert (await visitor.post(url, action=action)).status_code == 303
    await visitor.open(url)
    return words(visitor.page)


async def test_the_link_shows_nothing_until_its_owner_signs_in(site, host):
    url, ben = await proposed(host), await site.user("ben", sample=False)
    for visitor, status in ((Visitor(site), 401), (ben, 404)):
        assert ((await visitor.open(url)).status_code, "Uber" in visitor.page) == (status, False)
    [confirm, _] = buttons((await signed_in_at(site, url)).page)
    assert (await ben.post(url, action=confirm)).status_code == 404
    assert await site.rig.bookings() == []


async def test_two_presses_book_once_and_the_receipt_is_in_both_places(site, ana, host):
    url, other = await proposed(host), await proposed(host, "work")
    visitor = await signed_in_at(site, url)
    [confirm, _] = buttons(visitor.page)
    assert await site.rig.bookings() == []
    await pressed(visitor, url, confirm)
    page = await pressed(visitor, url, confirm)
    [receipt] = [message for message in await ana.listen() if message.kind is Kind.RECEIPT]
    assert (receipt.title in page, "You confirmed this card" in page) == (True, True)
    assert (len(await site.rig.bookings()), visitor.chat.channel) == (1, "test")
    assert "Book for" in (await visitor.open(other)).text


async def test_after_signing_in_and_looking_a_typed_yes_in_the_users_own_chat_still_counts(site, ana, host):
    url = await proposed(host)
    await ana.listen()
    await signed_in_at(site, url)
    await site.rig.wait(5)
    await ana.connection.send("yes")
    await ana.listen()
    assert len(await site.rig.bookings()) == 1


async def test_a_new_price_brings_a_new_card_to_the_page_and_the_old_button_books_nothing(site, host):
    visitor = await signed_in_at(site, url := await proposed(host))
    [old, _] = buttons(visitor.page)
    await site.rig.arm("surge")
    await site.rig.wait(minutes=10)
    for _ in range(2):
        await pressed(visitor, url, old)
    assert (old in visitor.page, await site.rig.bookings()) == (False, [])
    await pressed(visitor, url, buttons(visitor.page)[0])
    assert len(await site.rig.bookings()) == 1


async def test_a_rule_is_saved_or_declined_there_and_the_page_says_which(site, host):
    url = (await host.call("rule", kind="cap", value="$50", per="day"))["awaiting_user"]["url"]
    visitor = await signed_in_at(site, url)
    assert "Closed, and never confirmed" in await pressed(visitor, url, buttons(visitor.page)[1])
    url = (await host.call("rule", kind="cap", value="$60", per="day"))["awaiting_user"]["url"]
    assert "Saved" in await pressed(visitor, url, buttons((await visitor.open(url)).text)[0])
    assert [str(rule.amount) for rule in visitor.chat.profile.rules] == ["$60.00"]


async def test_a_pasted_link_signs_in_and_leads_only_to_our_own_pages(site, ana, host):
    visitor, url = Visitor(site, "ana"), await proposed(host)
    await visitor.open(url)
    for wrong, problem in (("hello", "not a sign-in link"), (f"sayso-{'0' * 32}", "expired or been used")):
        assert problem in (await visitor.post("/sign-in", link=wrong)).text
    answer = await visitor.post("/sign-in", link=f" {site.url}{site.invitation()}\n")
    assert (site.url + answer.headers["location"], visitor.chat.channel) == (url, "test")
    for elsewhere in ("//other.example", "https://other.example/cards/a", "/cards/../sign-out", "/cards/a\n"):
        await visitor.open(url)
        assert (await visitor.post("/sign-in", link=site.invitation(), back=elsewhere)).headers["location"] == "/"
