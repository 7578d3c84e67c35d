"""Writes this version's sample data folder: python -m tests.released.write

A folder is written once, at a release that changes what is stored, and is never touched again. All in it is made up.
"""

import asyncio
import gzip
import json
import sqlite3
import sys
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from sayso.agent.reasoner import ReasonerError
from sayso.core.messages import plan_of
from sayso.scaffold.adapter_calls.context import sandbox_scope
from sayso.scaffold.inbound import invitations
from tests.cli.driving import Sayso
from tests.rig import Rig, call, ride
from tests.scaffold.planning.trips import CAR, FLIGHT, HOTEL, confirm

SETTINGS = 'timezone = "America/New_York"\nembedding_model = "off"\ninvited_limit = "300 USD"\n'
HOME = ride(dropoff="home")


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


async def live(home):
    """Returns what the folder does not show: the time that it was left at, and secrets that it holds hashes of."""
    async with Rig(home, sandbox_file=home / "sandbox.db") as rig:
        ana, ben, cho, dee, eve = [await rig.user(name) for name in ("ana", "ben", "cho", "dee", "eve")]
        await eve.say("How much to JFK?", ride("quote", dropoff="JFK"))
        await keep_a_profile(ana)
        await finish_some(rig, ana)
        await book_a_trip(rig, ana)
        await book_the_rest(rig, ana)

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
        return {"now": rig.now.isoformat(), "invitation": invitations.invite(rig.store, "cho")}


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
    users = ("ana", "ben", "cho", "dee")
    expected["trace"] = {search: json.loads(sayso("trace", search, "--json"))}
    expected["plans"] = {user: json.loads(sayso("plans", "--json", "--user", user)) for user in users}
    expected["spend"] = sayso("spend", "--csv").splitlines()
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    exported = "".join(sayso("log", "export", "--user", user) for user in users)
    (folder / "log.jsonl.gz").write_bytes(gzip.compress(exported.encode(), mtime=0))

    for path in home.glob("*.db"):
        with closing(sqlite3.connect(path)) as database:
            database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    for path in (*home.glob("*.lock"), *home.glob("*.db-*")):
        path.unlink()


if __name__ == "__main__":
    main(Path(__file__).parent / version("sayso"))
