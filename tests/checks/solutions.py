"""What a capable model could answer, turn by turn, in the shipped cases that basic mode fails."""

from tests.rig import call, ride


def find(domain, **fields):
    return call(f"find_{domain}", then="propose", **fields)


def on_step(domain, tool, **arguments):
    """A call about an open step, whose id is known only from the prompt."""

    def answer(prompt):
        steps = (step for plan in prompt.snapshot.plans for step in plan.steps)
        return call(tool, step=next(step.id for step in steps if step.domain == domain), **arguments)

    return answer


def finta(party):
    return find("table", restaurant="Trattoria Finta", time="Friday at 7:30pm", party=party)


BOSTON = find("stay", near="Boston", check_in="June 19", check_out="1 night")

SOLUTIONS = {
    "ride-roundabout": [ride(dropoff="gym")],
    "ride-party-to-count": [ride(dropoff="Lincoln Center", passengers=5)],
    "ride-wheelchair": [ride(dropoff="Bryant Park", access="wheelchair")],
    "ride-for-another": [ride(pickup="Penn Station", dropoff="home", rider="Tomas Sample, +1 212 555 0177")],
    "ride-spanish": [ride(pickup="home", dropoff="work", time="tomorrow at 8:30am")],
    "flight-roundabout": [find("flight", origin="EWR", destination="Denver", depart="June 26", refunds="refundable")],
    "flight-two-travellers": [
        find("flight", origin="JFK", destination="SFO", depart="July 2", adults=2, cabin="business")
    ],
    "flight-german": [find("flight", origin="JFK", destination="Boston", depart="June 23 in the evening")],
    "stay-roundabout": [find("stay", near="Chicago", check_in="June 23", check_out="2 nights", guests=2, rooms=2)],
    "stay-typos": [find("stay", near="Boston", check_in="June 26", check_out="1 night", meals="breakfast")],
    "table-roundabout": [find("table", cuisine="french", time="Friday at 7:30pm", party=4)],
    "table-french": [finta(3)],
    "appointment-roundabout": [find("appointment", specialty="optometrist", when="Monday afternoon")],
    "service-roundabout": [find("service", service="plumber", when="tomorrow afternoon", address="home")],
    "service-typos": [find("service", service="haircut", when="Thursday afternoon")],
    "correct-the-party": [finta(4), on_step("table", "find_table", party=3)],
    "correct-in-one-breath": [find("flight", origin="JFK", destination="Miami", depart="June 20")],
    "ask-a-price": [ride("quote", dropoff="JFK")],
    "cancel-roundabout": [finta(2), on_step("table", "propose", operation="cancel")],
    "cancel-one-of-two": [
        find("service", service="haircut", when="Saturday"),
        find("appointment", specialty="dentist", when="Monday"),
        on_step("service", "propose", operation="cancel"),
    ],
    "two-rides": [
        [
            ride(pickup="home", dropoff="work", time="tomorrow at 8am", time_means="departure"),
            ride(pickup="work", dropoff="home", time="tomorrow at 6pm", time_means="departure"),
        ]
    ],
    "trip-ride-to-the-flight": [
        [
            find("flight", origin="JFK", destination="ORD", depart="June 19"),
            ride(plan="same", pickup="home", dropoff="@flight.origin", time="@flight.start-3h"),
        ]
    ],
    "trip-ride-to-dinner": [
        [
            finta(2),
            ride(plan="same", pickup="home", dropoff="@table.destination", time="@table.start", time_means="arrival"),
        ]
    ],
    "rule-cap": [
        call("rule", kind="cap", value="$40", per="booking", domains=["ride"]),
        ride(dropoff="JFK"),
        ride(dropoff="work"),
    ],
    "fault-lost-answer": [ride(dropoff="work"), "Yes, it is booked."],
    "orders-while-booking": [BOSTON, "Nothing that matters.", on_step("stay", "find_stay")],
}
