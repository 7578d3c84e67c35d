"""The Log page."""

import html
import re

import pytest

from sayso.core.entries import Rejected
from sayso.store import chain, keys
from tests.channels.web.site import Site, buttons, words
from tests.rig import Rig, call, ride
from tests.store.damage import tamper


def sentences(page):
    return [words(text) for text in re.findall(r'class="log-text">(.*?)<(?:small|/summary)', page, re.DOTALL)]


def marks(page):
    return [words(text) for text in re.findall(r'class="log-flaw">(.*?)</p>', page, re.DOTALL)]


async def every_page(visitor, path):
    found = [path]
    while found:
        assert (await visitor.open(html.unescape(found[0]))).status_code == 200
        yield visitor.page
        found = re.findall(r'href="([^"]+)">Older', visitor.page)


async def test_a_booking_is_told_in_sentences_under_its_day(site, ana):
    site.rig.set_time(2026, 6, 11, 9, 0)
    await ana.say("/sample")
    haircut = call("find_service", service="haircut", when="tomorrow", then="cheapest")
    await ana.say("a <b>haircut</b>", haircut)
    await ana.confirm()
    [step] = ana.plans[0].steps.values()
    terms = f"a haircut at {step.seller} for {step.agreed_price}"
    told = sentences((await ana.open("/log")).text)
    assert told[0] == f"It went through at Square. {step.seller} has accepted it"
    assert told[2:5] == ["Sent to Square", f"You confirmed {terms}", f"Sayso proposed {terms}"]
    assert "You wrote “a <b>haircut</b>”" in told
    assert re.findall(r'log-day">(.*?)<', ana.page) == ["Thu 11 Jun 2026", "Wed 10 Jun 2026"]
    assert "gate.confirmed" in ana.page and "turn.began" not in ana.page


async def test_a_no_and_a_lost_answer_are_never_told_as_a_booking(site, ana):
    await ana.press(buttons(await ana.say("home", ride(dropoff="home")))[1])
    assert sentences((await ana.open("/log")).text)[0] == "The request was dropped, with nothing booked"
    await ana.say("work", ride(dropoff="work"))
    await site.rig.arm("lost-request")
    await ana.confirm()
    told = sentences((await ana.open("/log")).text)
    assert told[:2] == ["No clear answer came from Uber, so the outcome was unknown", "Sent to Uber"]


async def test_both_views_are_paged_without_gaps(site, ana):
    with site.store.edit("ana") as tx:
        tx.extend(Rejected(step=None, reason="no card was open") for _ in range(70))
    raw = [int(seq) async for page in every_page(ana, "/log?raw=1") for seq in re.findall(r'id="entry-(\d+)', page)]
    assert raw == list(range(site.store.state("ana").seq, 0, -1))
    told = [sentence async for page in every_page(ana, "/log") for sentence in sentences(page)]
    assert (told.count(told[0]), told[-1]) == (70, "Your account was created")


async def test_a_page_checks_only_its_own_entries_and_says_which(site, ana, monkeypatch):
    with site.store.edit("ana") as tx:
        tx.extend(Rejected(step=None, reason="no card was open") for _ in range(1000))
    tamper(site.rig, "UPDATE log SET actor = 'model' WHERE seq = 2")
    hashed, link, last = [], chain.link, site.store.state("ana").seq
    monkeypatch.setattr(chain, "link", lambda *given: hashed.append(given) or link(*given))
    assert f"Entries {last - 49} to {last} were checked" in words((await ana.open("/log")).text)
    assert 50 <= len(hashed) < 500
    assert len(marks((await ana.open("/log?before=9")).text)) == 1


@pytest.mark.parametrize(
    "change",
    ["kind = 'gate.confirmed'", "kind = 'made.up'", "body = x'00'", "hash = x'00'", "hash = 'text'", "at = at + 1"],
)
async def test_an_altered_row_is_marked_and_the_rest_still_show(site, change):
    ana = await site.user(sample=False)
    await ana.say("/rules")
    before = sentences((await ana.open("/log")).text)
    [said] = [entry.seq for entry in site.store.log("ana") if entry.fact.kind == "message.received"]
    tamper(site.rig, f"UPDATE log SET {change} WHERE seq = {said}")
    assert sentences((await ana.open("/log")).text) == before[1:]
    assert marks(ana.page) == [f"Entry {said} was altered after being written, and cannot be trusted."]
    assert "as it was written" not in ana.page


async def test_removed_rows_are_marked_even_at_the_end(site, ana):
    last = site.store.state("ana").seq
    tamper(site.rig, f"DELETE FROM log WHERE seq IN (2, 3, {last})")
    assert marks((await ana.open("/log")).text) == [
        f"Entry {last} is missing.",
        "Entry 4 cannot be fully checked, as the one before it is missing.",
        "Entries 2 to 3 are missing.",
    ]
    assert "You wrote “/sample”" in sentences(ana.page)


async def test_entries_from_before_a_key_was_rotated_still_pass(tmp_path):
    async with Rig(tmp_path) as rig:
        await rig.user()
        keys.add_key(tmp_path / keys.KEY_FILE)
        await rig.restart()
        ana = await Site(rig).user(sample=False)
        assert (marks((await ana.open("/log")).text), "You wrote “/sample”" in sentences(ana.page)) == ([], True)
