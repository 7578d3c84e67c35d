"""Writes this version's sample data folder: python -m tests.released.write VERSION

A folder is written once, at a release that changes what is stored, and is never touched again. All in it is made up.
"""

import asyncio
import gzip
import json
import re
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

from sayso.agent.reasoner import ReasonerError
from sayso.channels.mcp.tokens import issue_token
from sayso.core.entries import KINDS
from sayso.core.messages import plan_of
from sayso.scaffold.adapter_calls.context import sandbox_scope
from sayso.scaffold.inbound import invitations
from sayso.store.keys import KEY_FILE, add_key
from sayso.tool_servers import pins
from tests.channels.mcp.connecting import Assistant, connector
from tests.cli.driving import Sayso
from tests.released.surroundings import CALENDAR_ADDRESS, OWN_KEY, serve_the_calendar
from tests.rig import Rig, call, ride
from tests.scaffold.monitor.standing.standing import book, commute, finta, run_until, save, to_los_angeles
from tests.scaffold.planning.trips import CAR, FLIGHT, HOTEL, confirm
from tests.tool_servers import Kitchens

SETTINGS = 'timezone = "America/New_York"\nembedding_model = "off"\ninvited_limit = "300 USD"\n'
HOME = ride(dropoff="home")
USERS = ("ana", "ben", "cho", "dee", "fay", "gus", "hal")
KINDS_LEFT_OUT = {
    "user.erased": "It is written, but under the key that erasing destroys.",
    "log.restored": "A restore voids the open cards and sign-ins. A test restores the folder itself.",
    "scaffold.faulted": "It takes a bug.",
    "message.undelivered": "It takes a chat platform.",
    "provider.signalled": "It takes a server that the sandbox can post to.",
    "watch.behind": "It takes more bookings than a provider's rate limit allows.",
    "booking.heard": "A test of the folder brings it about, by ending the silence that the folder was left in.",
}


async def agree(user, words, *answers):
    return await confirm(user, await user.say(words, *answers))


async def keep_a_profile(user):
    await agree(user, "Remember all that", call("remember", what="session"))
    await agree(user, "Mum", call("remember", what="person", name="mum", value="Mia Sample, +1 212 555 0199"))
    await agree(user, "At most $5,000 a month", call("rule", kind="cap", value="$5000", per="month"))
    await agree(user, "Cheapest flights first", call("rule", kind="rank", value="cheapest", domains=["flight"]))
    await agree(user, "Uber first", call("rule", kind="provider", value="uber", domains=["ride"]))
    await agree(user, "Never Black", call("rule", kind="never", value="Black", domains=["ride"]))
    await agree(user, "Comfort", call("rule", kind="prefer", field="product", value="Comfort", domains=["ride"]))
    await agree(user, "Be brief", call("rule", kind="instruction", value="Be brief"))
    quiet = call("rule", kind="notices", value="silent", field="driver arriving", domains=["ride"])
    await agree(user, "Don't tell me when the driver is near", quiet)


async def finish_some(rig, user):
    await rig.arm("lost-answer")
    await rig.arm("late-receipt")
    await agree(user, "Get me home", HOME)
    await rig.wait(minutes=10)

    await rig.arm("no-cars")
    await agree(user, "To the gym", ride(dropoff="gym"))
    await user.say("no")
    await user.say("A Lyft in half an hour", ride(dropoff="gym", time="in 30 minutes", provider="lyft"))
    await rig.arm("lost-request")
    await agree(user, "To work", ride(dropoff="work"))
    await rig.wait(hours=2)

    await user.say("A haircut", call("find_service", then="propose", service="haircut", when="Friday at 3pm"))
    await user.say("no")
    await user.say("How much to JFK?", ride("quote", pickup="home", dropoff="JFK"))
    await user.say("Is that so?", ReasonerError("answered HTTP 500"))

    await user.say("A table", call("find_table", then="propose", time="Friday 7pm", party=2, cuisine="italian"))
    booked = await agree(user, "1")
    await agree(user, "Cancel it", call("propose", step=booked.step, operation="cancel"))


async def book_a_trip(rig, user):
    await user.say("/sample")
    await user.say("Chicago on the 18th for two nights, and a car to the airport", [FLIGHT, HOTEL, CAR])
    await agree(user, "1")
    flight = user.heard[0].step
    await confirm(user, await agree(user, "1"))
    await user.say("Could I fly on the 19th?", call("find_flight", step=flight, depart="the 19th"))
    await user.say(
        "The 18th is better, as it is a conference",
        call("plan", drop=flight, plan=plan_of(flight), notes="A conference"),
    )
    await rig.arm("schedule-change")
    await rig.wait(hours=6)
    card = (await user.listen())[-1]
    for _ in ("that card has expired", "book the new car", "cancel the old"):
        card = await confirm(user, card)


async def book_the_rest(rig, user):
    await user.say("/sample")
    await user.say("A dentist", call("find_appointment", then="propose", specialty="dentist", when="Monday morning"))
    await agree(user, "1")
    await user.say("A massage", call("find_service", then="propose", service="massage", when="Monday"))
    for words in ("I booked it", "3pm", "$80"):
        await user.say(words)
    await user.say(
        "Lyft at 7", ride(pickup="work", dropoff="home", provider="lyft", time="Friday 7pm", time_means="departure")
    )


async def fall_silent(rig, user):
    await user.say("/sample")
    await agree(user, "Get me home", HOME)
    await rig.wait(60)
    outage = {"name": "outage", "seconds": 2 * 3600}
    (await rig.control.post("/faults", json=outage, headers=sandbox_scope(user.name))).raise_for_status()
    await rig.wait(minutes=90)


async def die_while_sending(rig, user):
    async def die_before_the_answer(request, forward):
        response = await forward(request)
        if request.method == "POST" and request.url.path.endswith("/trips"):
            raise KeyboardInterrupt
        return response

    card = await user.say("Get me home", HOME)
    rig.network.meddle = die_before_the_answer
    with suppress(KeyboardInterrupt):
        await confirm(user, card)
    rig.network.meddle = None


async def let_a_repeat_lapse(rig, user):
    """Three cards go unanswered, the user says to go on, and then Sayso is down until the rest of the story begins."""
    await save(user, commute("FREQ=WEEKLY;BYDAY=TU,WE,TH,FR", time="2026-06-02T08:00"), "To work at 8")
    table = await book(user, finta(time="2026-06-02T19:30"))
    await save(user, call("remind", step=table.step), "Remind me when it's time to leave")
    await user.say("A massage", call("find_service", then="propose", service="massage", when="tomorrow"))
    await run_until(user, 2026, 6, 4, 12, 0)
    await user.say("yes")


async def leave_requests_standing(user):
    await user.say("/sample")
    table = await book(user, finta())
    await save(user, call("remind", step=table.step), "Remind me when it's time to leave")
    await save(user, to_los_angeles(then="watch", max_price="20 USD"), "Tell me if it drops under $20")
    # Both of these come due in quiet hours, and so are left waiting for the morning.
    await save(user, commute("FREQ=WEEKLY;COUNT=2", dropoff="gym", time="2026-06-11T11:30"), "The gym on Thursdays")
    await save(user, finta(then="watch", time="2026-06-10T22:07"), "Tell me if that opens up")


async def book_with_details(user):
    await user.say("/sample")
    await user.say(f"/calendar {CALENDAR_ADDRESS}")
    leo = "Mr Leo Sample, male, born 1 May 2020"
    await agree(user, "Leo is my son", call("remember", what="person", name="leo", value=leo))
    details = {"traveller": ["me", "leo"], "child_ages": [6], "seat": "together", "checked_bags": 1}
    fare = {"origin": "JFK", "destination": "ORD", "depart": "2026-06-20", "stops": "non-stop", "max_price": "$900"}
    listed = await user.say(
        "Leo and me to Chicago", call("find_flight", then="list", loyalty=["BA 12345678"], **fare, **details)
    )
    await user.press(next(it for it in listed.actions if "earliest" in it.label.lower()))
    basic = next(n for n, it in enumerate(user.step.search.offers, 1) if it.title.startswith("Duffel Airways Basic"))
    await agree(user, "That one", call("propose", step=listed.step, operation="book", option=basic))

    train = {"what": "train to Milwaukee", "starts": "2026-06-22T09:00", "ends": "2026-06-22T10:30", "cost": "$89"}
    train |= {"zone": "America/Chicago", "reference": "K7Q2PD"}
    await user.say("I booked a train", call("elsewhere", plan=plan_of(listed.step), **train))
    await user.say("yes")
    nights = {"near": "Chicago", "check_in": "@flight.end", "check_out": "2 nights", "guests": 1, "child_ages": [6]}
    await book(user, call("find_stay", then="propose", plan=plan_of(listed.step), max_price="$700", **nights))


async def use_outside_tools(rig, user):
    pins.replace(rig.store, "deli", {"order": "order"})
    await user.say(f"/key calcom {OWN_KEY}")
    await user.say("What's on?", call("deli__menu"), "Soup.")
    card = await user.say("Two soups", call("deli__order", dish="soup", count=2))
    await user.press(card.actions[0], "They are on their way.")
    rig.tool_servers.fault = "broken"
    await agree(user, "And a pie", call("deli__order", dish="pie"))


async def connect_hosts(rig, user):
    """Return what the user's browser, calendar and assistants hold."""
    async with connector(rig) as site:
        visitor = await site.user(user.name, sample=False)
        await visitor.open("/calendar")
        [feed] = set(re.findall(r"/feed/\w+\.ics", (await visitor.post("/calendar/feed")).text))
        await visitor.post("/memory/remove", id="person:leo")  # whose card is left unanswered
        assistant = await Assistant(site).connect(visitor)
        await assistant.call("find_ride", then="quote", pickup="JFK", dropoff="LGA")
    return {
        "cookies": dict(visitor.http.cookies),
        "feed": feed,
        "fixed_token": issue_token(rig.store, user.name),
        "client": assistant.credentials,
        "tokens": assistant.tokens,
    }


async def live(home):
    """Returns what the folder does not show: the time that it was left at, and secrets that it holds hashes of."""
    rig = Rig(home, sandbox_file=home / "sandbox.db", tool_servers=Kitchens())
    story_begins = rig.now
    rig.set_time(2026, 6, 1, 15, 0)
    async with rig:
        fay = await rig.user("fay")
        await let_a_repeat_lapse(rig, fay)
        rig.now = story_begins
        ana, ben, cho, dee, eve = [await rig.user(name) for name in ("ana", "ben", "cho", "dee", "eve")]
        gus, hal = await rig.user("gus"), await rig.user("hal")
        await leave_requests_standing(fay)
        await eve.say("How much to JFK?", ride("quote", dropoff="JFK"))
        await keep_a_profile(ana)
        await finish_some(rig, ana)
        await book_a_trip(rig, ana)
        await book_the_rest(rig, ana)

        serve_the_calendar(rig)
        await book_with_details(gus)
        await use_outside_tools(rig, hal)
        held = await connect_hosts(rig, gus)
        add_key(home / KEY_FILE)
        await rig.restart()  # which moves the data on to the new key

        await fall_silent(rig, ben)
        await agree(ana, "From work to the gym", ride(pickup="work", dropoff="gym"))
        await rig.wait(70)
        await ana.listen()
        to_jfk = ride(pickup="home", dropoff="JFK", time="Saturday 6am", time_means="departure")
        await ana.say("To JFK on Saturday at 6am", to_jfk, key="message-1")
        for user in (cho, dee):
            await user.say("/sample")
        await rig.arm("lost-answer")
        await rig.arm("list-lag")
        await agree(cho, "Get me home", HOME)
        await die_while_sending(rig, dee)

        invitations.join(rig.store, rig.app.deps, invitations.invite(rig.store, "ben"), "telegram", "1001")
        return {"now": rig.now.isoformat(), "invitation": invitations.invite(rig.store, "cho"), "held": held}


def check_kinds(exported):
    """Stop unless each kind of entry is either in the log or known to be left out, so that no new one is forgotten."""
    absent = KINDS.keys() - {json.loads(line)["kind"] for line in exported.splitlines()}
    if wrong := sorted(absent ^ KINDS_LEFT_OUT.keys()):
        sys.exit(f"Each kind of entry must be in the story or in KINDS_LEFT_OUT, and not both: {', '.join(wrong)}")


def main(folder):
    folder.mkdir()
    home = folder / "home"
    expected = asyncio.run(live(home))
    (home / "sayso.toml").write_text(SETTINGS)

    def sayso(*arguments):
        result = Sayso(home).run(*arguments)
        if result.returncode:
            sys.exit(result.stderr)
        return result.stdout

    sayso("user", "erase", "eve", "--yes")
    sayso("user", "limit", "ben", "$100")
    sayso("log", "verify", "--save", folder / "heads.json")
    search = json.loads(sayso("search", "JFK", "BOS", "2027-06-10", "--json"))["sessionId"]
    expected["trace"] = {search: json.loads(sayso("trace", search, "--json"))}
    expected["plans"] = {user: json.loads(sayso("plans", "--json", "--user", user)) for user in USERS}
    expected["spend"] = sayso("spend", "--csv").splitlines()
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    exported = "".join(sayso("log", "export", "--user", user) for user in USERS)
    check_kinds(exported)
    (folder / "log.jsonl.gz").write_bytes(gzip.compress(exported.encode(), mtime=0))

    for path in home.glob("*.db"):
        with closing(sqlite3.connect(path)) as database:
            database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    for path in (*home.glob("*.lock"), *home.glob("*.db-*")):
        path.unlink()


if __name__ == "__main__":
    main(Path(__file__).parent / sys.argv[1])
