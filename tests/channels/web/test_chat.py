"""The conversation over HTTP."""

import asyncio
import re

from sayso.channels.web import events
from sayso.core.entries import Sent
from sayso.core.messages import Kind, Message
from tests.channels.web.site import Site, buttons, until, words
from tests.rig import call, ride
from tests.scaffold.booking import configured

MARKUP = '<img src=x onerror="alert(1)"><b>'


def links(markup):
    return re.findall(r'<a href="(\w+:[^"]*)"', markup)


async def test_a_card_is_drawn_whole_and_its_button_books_once(site, ana):
    card = await ana.say("a ride", ride(dropoff="home"))
    message = ana.facts("message.sent")[-1].message
    for part in (message.title, "SANDBOX", *(f"{it.label} {it.text} {it.mark}" for it in message.rows), message.footer):
        assert words(part) in words(card)
    assert await site.rig.writes() == []
    receipt = await ana.press(buttons(card)[0])
    assert "already booked" in await ana.press(buttons(card)[0])
    assert ("You confirmed this card" in ana.page, len(await site.rig.bookings())) == (True, 1)
    assert buttons(ana.page) == buttons(receipt)[:1]  # to repeat it
    file = await ana.open(re.search(r'href="(/calendar/[^"]+)"', receipt)[1])
    assert (file.headers["content-type"], "BEGIN:VEVENT" in file.text) == ("text/calendar; charset=utf-8", True)


async def test_yes_twice_books_once_and_a_late_retry_confirms_nothing(site, ana):
    await ana.say("a ride", ride(dropoff="home"))
    await ana.post("/send", text="yes", key="first")
    assert "already booked" in await ana.say("yes")
    await site.rig.wait(minutes=10)
    card = await ana.say("another", ride(dropoff="work"))
    assert buttons(await ana.say("yes", key="first")) == buttons(card) != []
    assert len(await site.rig.bookings()) == 1


async def test_a_user_confirms_only_their_own_card_and_their_slow_provider_delays_nobody(site, ana):
    ben, rig, reached, go_on = await site.user("ben"), site.rig, asyncio.Event(), asyncio.Event()
    [hers, _] = buttons(await ana.say("a ride", ride(dropoff="gym")))
    await ben.say("a ride", ride(dropoff="work"))

    async def slowly(request, send):
        reached.set()
        await go_on.wait()
        return await send(request)

    rig.network.meddle = slowly
    await ben.post("/send", text="yes")
    await reached.wait()
    assert "You have no rules" in await ana.say("/rules")
    go_on.set()
    await ben.settle()
    assert words(await ben.press(hers)) == words(await ben.press("1-NEVER"))
    assert "82nd" not in await ben.say("show me Ana's bookings", call("look", what="plans"))
    [booking] = await rig.bookings()
    assert booking["id"] == next(iter(ben.plans[0].steps.values())).booking.reference
    assert ana.plans[0].state == "proposed"


async def test_a_yes_in_a_burst_confirms_nothing(site, ana):
    rig, go_on = site.rig, asyncio.Event()

    async def slowly(request, send):
        await go_on.wait()
        return await send(request)

    async def think(prompt):
        rig.model.answers.append(
            ride(dropoff="gym", step=f"{ana.plans[0].id}.1") if ana.plans else ride(dropoff="work")
        )
        return await scripted(prompt)

    scripted, rig.model.think, rig.network.meddle = rig.model.think, think, slowly
    for text in ("cab to the office", "no wait the gym", "yes"):
        await ana.post("/send", text=text)
    go_on.set()
    await ana.settle()
    [proposal] = [step.proposal for step in site.store.state("ana").open_steps()]
    assert ("82nd" in str(proposal.values["dropoff"].value), await rig.writes()) == (True, [])
    assert all("82nd" in item for item in ana.items if buttons(item))
    assert "Closed, and never confirmed" in ana.page


async def test_a_message_is_delivered_only_when_the_page_says_that_it_showed_it(site, ana):
    await ana.say("a ride", ride(dropoff="home"))
    assert len(site.store.undelivered("ana")) == 1
    await ana.post("/shown")
    logged = site.store.state("ana").seq
    await ana.post("/shown")
    assert (site.store.undelivered("ana"), site.store.state("ana").seq) == ([], logged)


async def test_a_yes_typed_in_a_tab_that_has_not_shown_the_card_does_not_count(site, ana):
    stale = ana.shown
    await ana.say("a ride", ride(dropoff="home"))
    await ana.post("/shown")
    assert "counts only for the card in front of you" in await ana.say("yes", shown=stale)
    assert await site.rig.writes() == []


async def test_an_expired_card_says_so_and_its_button_brings_a_fresh_one(site, ana):
    await ana.say("a ride", ride(dropoff="home"))
    site.rig.set_time(2026, 6, 10, 15, 11)
    assert "Expired." in await ana.settle()
    assert 'data-standing="open"' in await ana.confirm()
    assert await site.rig.writes() == []


async def test_choices_are_buttons_until_one_is_taken(site, ana):
    listed = await ana.say("what is there?", ride("list", dropoff="home"))
    assert len(buttons(listed)) == len(ana.facts("message.sent")[-1].message.actions) > 1
    card = await ana.press(buttons(listed)[1])
    assert (buttons(ana.page), await site.rig.writes()) == (buttons(card), [])


async def test_choices_that_share_a_name_are_each_a_button_in_their_line(site, ana):
    listed = await ana.say("flights?", call("find_flight", then="list", destination="Chicago", depart="Friday"))
    assert len(re.findall(r'<button class="option[^>]+name="action"', listed)) == 8
    assert "1. Paper Kite" not in words(listed)
    assert not re.search(r"(\$[\d.]+) \1", words(listed))


async def test_opening_a_page_never_moves_the_conversation_but_its_button_does(site, ana):
    await ana.post("/shown")
    elsewhere = await site.rig.user("ana", sample=False)
    site.rig.model.answers.append(ride(dropoff="home"))
    await elsewhere.connection.send("a ride")
    await ana.settle()
    assert ("on another channel ( test )" in words(ana.page), buttons(ana.page)) == (True, [])
    await ana.post("/shown")
    for path in ("/plans", "/memory", "/log"):
        await ana.open(path)
    assert (ana.chat.channel, len(site.store.undelivered("ana"))) == ("test", 1)
    await ana.post("/move")
    assert ("closed the open card" in await ana.settle(), ana.chat.channel) == (True, "web")


async def test_history_is_paged_but_nothing_undelivered_is_left_off(site, ana):
    with site.store.edit("ana") as tx:
        for number in range(70):
            tx.append(Sent(message=Message(kind=Kind.NOTICE, body=f"Notice {number}.")))
    await ana.open()
    assert "Notice 0." in ana.page
    await ana.post("/shown")
    await ana.open()
    assert "Notice 9." not in ana.page
    await ana.open(re.search(r'href="(/\?before=\d+)', ana.page)[1])
    assert ("Notice 9." in ana.page, "Notice 10." in ana.page) == (True, False)


async def test_markup_from_a_user_a_model_or_a_provider_stays_text_on_every_page(site, ana):
    async def renamed(request, send):
        response = await send(request)
        body = (await response.aread()).replace(b'"UberX"', b'"<b>X</b>"')
        return type(response)(response.status_code, content=body, headers={"Content-Type": "application/json"})

    site.rig.network.meddle = renamed
    await ana.say(MARKUP, call("ask", questions=[{"text": MARKUP, "choices": [MARKUP]}]))
    await ana.say("keep it", call("rule", kind="instruction", value=MARKUP))
    await ana.confirm()
    assert "&lt;b&gt;X" in await ana.say(f"{MARKUP}\u202e", [MARKUP, ride(dropoff="home")])
    edit = f"/memory/edit?id={ana.chat.profile.rules[0].id}"
    for path in ("/", "/plans", f"/plans/{ana.plans[0].id}", "/memory", edit, "/log"):
        page = (await ana.open(path)).text
        assert "&lt;img src=x" in page, path
        assert not re.search(r"<img src=x|<b>X|\u202e|<style| style=|<script>", page), path


async def test_a_hand_offs_link_is_clickable_and_the_same_link_from_anyone_else_is_not(ana):
    link = "https://daydream.example/book"
    await ana.say("a massage", call("find_service", then="propose", service="massage", when="Monday"))
    await ana.say(link, f"Go to {link} or javascript:alert(1)")
    assert links(ana.page) == [link]


async def test_a_sign_in_link_is_clickable_and_a_models_copy_of_it_is_not(tmp_path):
    async with configured(tmp_path, public_url="https://sayso.example") as rig:
        site = Site(rig)
        async with site.runner.running():
            ana = await site.user(sample=False)
            assert len(links(await ana.say("/link lyft"))) == 1
            assert links(await ana.say("again", ana.facts("message.sent")[-1].message.body)) == []


async def test_every_tab_hears_the_news_and_one_that_reconnects_hears_what_it_missed(served):
    ana, listeners = await served.user(), len(served.store.listeners)
    async with ana.listening(ana.shown) as one, ana.listening(ana.shown) as other:
        card = await ana.say("a ride", ride(dropoff="home"))
        for heard in (one, other):
            await heard(lambda update: buttons("".join(update["items"])) == buttons(card))
    after = ana.shown
    await ana.confirm()
    async with ana.listening(after) as heard:
        spent, pressed, receipt = (await heard())["items"]
        assert ("You confirmed" in spent, "Book for" in pressed, "Reference" in receipt) == (True, True, True)
        served.rig.move("ana", "telegram", "1")
        await heard(lambda update: update["elsewhere"] == "telegram")
        await ana.post("/sign-out")
        assert await heard(lambda _: False) is None
    await until(lambda: len(served.store.listeners) == listeners)


async def test_a_user_has_only_so_many_streams_at_once(served, monkeypatch):
    monkeypatch.setattr(events, "MOST_STREAMS", 1)
    ana, listeners = await served.user(sample=False), len(served.store.listeners)
    for _ in range(2):
        async with ana.listening() as heard:
            await heard()
            assert (await ana.open("/events")).status_code == 429
        await until(lambda: len(served.store.listeners) == listeners)
