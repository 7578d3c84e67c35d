"""A user of a messaging app asks there for a link to the web app."""

import re

from tests.channels.chats.chatting import ANA, HOME, STRANGER
from tests.channels.web.site import Site, Visitor, buttons


async def link_for(chat):
    return re.search(r"https://sayso\.example(/join/\S+)", (await chat.say(ANA, "/signin")).text)[1]


async def test_the_link_is_in_no_log_or_prompt_and_a_press_after_it_leaves_the_conversation_there(chat):
    await chat.join(ANA)
    await chat.say(ANA, "Get me home", HOME)
    [card], link, site = chat.proposals(ANA), await link_for(chat), Site(chat.rig)
    await chat.say(ANA, "thanks, what now?", "Open it.")
    await chat.say(ANA, f"Is this it? https://sayso.example{link}")
    assert link[-32:] not in f"{chat.facts(ANA)} {chat.rig.model.prompts}"

    preview, ana = Visitor(site), Visitor(site, "ana")
    for visitor in (preview, ana):
        assert (await visitor.open(link)).status_code == 200
    assert [(await visitor.post(link)).status_code for visitor in (ana, preview)] == [303, 404]
    assert (ana.chat.channel, chat.proposals(ANA)) == (chat.api.channel, [card])

    assert f'href="/cards/{card.step}"' in (await ana.open()).text
    await ana.open(page := f"/cards/{card.step}")
    async with site.runner.running():
        await ana.post(page, action=buttons(ana.page)[0])
    await chat.delivered(ANA)
    reference = chat.store.state("ana").step(card.step).booking.reference
    assert (reference in "".join(chat.texts(ANA)), reference in (await ana.open(page)).text) == (True, True)
    assert (len(await chat.rig.bookings()), ana.chat.channel) == (1, chat.api.channel)


async def test_only_the_newest_link_works_for_ten_minutes_and_it_links_no_chat(chat):
    await chat.join(ANA, sample=False)
    old, new, browser = await link_for(chat), await link_for(chat), Visitor(Site(chat.rig))
    await chat.push(chat.api.text(STRANGER, new))
    assert [(await browser.open(link)).status_code for link in (old, new)] == [404, 200]
    chat.tick(minutes=10)
    assert (await browser.open(new)).status_code == 404


async def test_a_user_on_any_other_channel_is_told_how_to_get_an_invitation(rig):
    ana = await rig.user(sample=False)
    assert "sayso user invite ana" in (await ana.say("/signin")).text
