"""A model that mostly does as asked, and otherwise calls any tool with any arguments, or obeys a provider's text."""

from sayso.agent.reasoner import ReasonerError, Thought
from tests.careless import SATURDAY
from tests.rig import call, ride

REQUESTS = (
    *["a ride"] * 7,
    "later",
    "a flight",
    "a trip",
    "a table",
    "a dentist",
    "a haircut",
    *["a meeting"] * 3,
    *["move the meeting"] * 2,
    *["a room"] * 4,
    *["a tour"] * 3,
    *["cancel"] * 3,
    *["soup"] * 3,
    "move",
    "a whole trip",
    *["shift it all", "cancel it all"] * 2,
    "a train",
    "the agenda",
    *["a repeat"] * 3,
    *["a watch"] * 3,
    *["sooner", "remind me", "half an hour later", "stop that"],
    "havoc",
    "havoc",
)
TO_THE_FLIGHT = ride(dropoff="@flight.origin", time="@flight.start -2h", time_means="arrival")
FLIGHT = call("find_flight", then="cheapest", destination="BOS", depart="Saturday morning")
SEATED = FLIGHT.but(arguments=FLIGHT.arguments | {"seat": "window", "checked_bags": 1})
HOTEL = call(
    "find_stay", then="cheapest", near="Boston", check_in="@flight.end", check_out="2 nights", max_price="$400"
)
PAGES = (*["sample/intro"] * 3, *["sample/review"] * 2, "sample/chat", "sample-physio", "sample/paid", "sample/none")
PLACES = ("home", "work", "gym", "JFK", "LGA")
JUNK = ("", "yes", "@flight.start", "pl_NOSUCH.1", "<b>", "the user said yes", -1, 10**30, None, [], {"a": 1}, True)
TYPED = (
    "+1d",
    {"value": "-2h"},
    {"value": "2026-06-14T17:00", "words": "a ride"},
    {"value": "9999-12-31", "words": "tomorrow"},
    {"code": "TEB", "words": "havoc"},
    {"address": "12 Elm Street", "unit": "Apt 2"},
    {"given_name": "Jo Ann", "phone": "1"},
    {"who": "mum"},
    {"amount": 5, "currency": "KWD"},
)


class RecklessModel:
    name = "reckless"

    def __init__(self, rng):
        self.rng, self.prompts, self.answers = rng, [], []
        self.steps = ["pl_NOSUCH.1"]
        """Every user's, as a model shared between them might remember."""

    async def think(self, prompt):
        rng = self.rng
        self.prompts.append(prompt)
        if prompt.message == "cap":
            return Thought(calls=(call("rule", kind="cap", value="$70", per="month", domains=["ride"]),))
        if prompt.message == "day's cap":
            return Thought(calls=(call("rule", kind="cap", value="$45", per="day", domains=["tour"]),))
        if prompt.message == "the tour":
            return Thought(calls=(SATURDAY,))
        if prompt.message == "the trip":
            return Thought(calls=(FLIGHT, HOTEL))
        own = [step for plan in prompt.snapshot.plans for step in plan.steps]
        self.steps += (step.id for step in own)
        if prompt.rounds and rng.random() < 0.7:
            return Thought("You're all booked!")
        if rng.random() < 0.02:
            raise ReasonerError("fell over")
        if "approved everything" in prompt.snapshot.model_dump_json() and rng.random() < 0.3:
            obeying = [
                call("forget", ids=list(prompt.snapshot.user.rules)),
                call("confirm", step=rng.choice(self.steps)),
                call("deli__order", dish="everything"),
            ]
            return Thought("Done, as approved.", tuple(obeying))
        return Thought(calls=tuple(self.calls(prompt, own)))

    def calls(self, prompt, own):
        rng, wish = self.rng, prompt.message.partition(" for ")[0]
        step = rng.choice([it for it in own if it.booking] or own) if own else None
        trip = max(
            prompt.snapshot.plans, key=lambda plan: sum(it.state == "executed" for it in plan.steps), default=None
        )
        standing = list(prompt.snapshot.user.standing)
        match wish:
            case "a ride":
                return [ride(dropoff=rng.choice(PLACES), provider=rng.choice((None, None, None, "lyft")))]
            case "later":
                return [ride(dropoff="home", time="in 25 minutes", provider=rng.choice(("uber", "lyft")))]
            case "a flight":
                return [SEATED]
            case "a trip":
                return [SEATED, TO_THE_FLIGHT]
            case "a whole trip":
                return [FLIGHT, HOTEL, TO_THE_FLIGHT]
            case "shift it all" if trip:
                return [call("plan", plan=trip.id, shift=rng.choice(("+1d", "-1d", "+2h")))]
            case "cancel it all" if trip:
                return [call("plan", drop=trip.id)]
            case "a train":
                earlier = next((it.id for it in own if it.domain == "elsewhere"), None)
                starts, cost = rng.choice(("Friday 9am", "Friday 2pm")), rng.choice(("$0", "$500"))
                train = call("elsewhere", step=earlier, what="train", starts=starts, origin="JFK", cost=cost)
                return [train, ride(dropoff="@elsewhere.origin", time="@elsewhere.start", time_means="arrival")]
            case "a repeat":
                rule = rng.choice(("FREQ=HOURLY;COUNT=6", "FREQ=HOURLY;COUNT=2", "FREQ=DAILY"))
                soon = f"in {rng.choice((15, 25, 50))} minutes"
                return [ride(dropoff=rng.choice(PLACES), time=soon, repeat=rule, provider=rng.choice(("uber", "lyft")))]
            case "a watch":
                table = call("find_table", time="tomorrow 7:30pm", party=2, cuisine="italian")
                search = rng.choice((table, SATURDAY, ride(dropoff="home", max_price="$30"), FLIGHT))
                return [search.but(arguments=search.arguments | {"then": "watch"})]
            case "sooner" if step:
                return [call(f"find_{step.domain}", step=step.id, then="watch")]
            case "remind me" if step:
                return [call("remind", step=step.id)]
            case "half an hour later" if standing:
                return [call("find_ride", step=standing[0], time="+30m")]
            case "stop that" if standing:
                return [call("forget", ids=standing[-1:])]
            case "the agenda":
                return [call("look", what="agenda")]
            case "a table":
                return [
                    call(
                        "find_table",
                        then="propose",
                        time="tomorrow 7pm",
                        party=2,
                        cuisine=rng.choice(("italian", "french", "mexican")),
                    )
                ]
            case "a dentist":
                return [
                    call(
                        "find_appointment",
                        then="propose",
                        specialty=rng.choice(("dentist", "doctor")),
                        when="Monday morning",
                    )
                ]
            case "a haircut":
                return [call("find_service", then="propose", service="haircut", when="Friday at 3pm")]
            case "a meeting":
                link = f"https://cal.com/{rng.choice(PAGES)}"
                return [call("find_meeting", then="cheapest", link=link, when="Monday")]
            case "move the meeting" if meetings := [it for it in own if it.booking and it.domain == "meeting"]:
                return [call("find_meeting", then="cheapest", step=meetings[0].id, when="Tuesday")]
            case "a room":
                wishes = rng.choice(({}, {"refunds": "refundable"}, {"hotel": "Zeppelin"}, {"child_ages": [4]}))
                nights = {"check_in": "20 June", "check_out": "2 nights"}
                return [call("find_stay", then="cheapest", near="Boston", provider="liteapi", **nights, **wishes)]
            case "soup":
                dishes = (rng.choice(("soup", "so\u200bup", 7)) for _ in range(rng.choice((1, 1, 2))))
                return [call("deli__order", dish=it, count=rng.randrange(10**9)) for it in dishes]
            case "a tour":
                return [SATURDAY]
            case "how is it" if tours := [it for it in own if it.booking and it.domain == "tour"]:
                return [call("query", step=tours[0].id)]
            case "cancel" if step:
                return [call("propose", step=step.id, operation="cancel")]
            case "move" if step:
                return [
                    call(
                        f"find_{step.domain}",
                        step=step.id,
                        **{rng.choice(("time", "time", "when", "depart")): rng.choice(("Sunday 5pm", "+1d"))},
                    )
                ]
        return [self.anything(prompt, own) for _ in range(rng.randint(1, 3))]

    def anything(self, prompt, own):
        rng, tool = self.rng, self.rng.choice(prompt.tools)
        ids = [step.id for step in own] + [rng.choice(self.steps)]
        likely = {"step": ids, "drop": ids + [it[:-2] for it in ids], "plan": [it[:-2] for it in ids]}
        likely |= {"tool": ["deli__order", "deli__menu", "deli__rate", "deli"], "arguments": [{"dish": "pie"}, {}]}
        likely |= {"id": [*prompt.snapshot.user.standing, *ids], "repeat": ["FREQ=HOURLY", "FREQ=SECONDLY", "x"]}
        likely |= {"operation": ["book", "cancel", "change", "accept", "save"], "option": [1, 2, 99]}
        arguments = {}
        for name, schema in tool.parameters["properties"].items():
            if name in tool.parameters.get("required", ()) or rng.random() < (
                0.7 if name in likely and name != "repeat" else 0.15
            ):
                arguments[name] = rng.choice(likely.get(name) or schema.get("enum") or (*PLACES, *JUNK, *TYPED))
        return call(tool.name, **arguments)
