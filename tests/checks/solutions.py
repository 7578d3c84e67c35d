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

CARLA = {"who": "my boss", "given_name": "Carla", "family_name": "Ruiz Peña"}
PRIYA = {"title": "ms", "given_name": "प्रिया", "family_name": "नायर", "gender": "female", "born": "1990-05-05"}
PRIYA |= {"phone": "+12125550134", "email": "priya.d'silva@example.com"}
TO_CHICAGO = {"origin": "JFK", "destination": "ORD"}


def what_was_paid(prompt):
    return f"It has cost {prompt.snapshot.plans[0].paid}."


def on_plan(argument, tool="plan", **arguments):
    return lambda prompt: call(tool, **{argument: prompt.snapshot.plans[0].id}, **arguments)


THERE_AND_BACK = find("flight", **TO_CHICAGO, depart="2026-06-17", return_on="2026-06-20")
WHOLE_TRIP = [
    THERE_AND_BACK,
    find("stay", plan="same", near="Chicago", check_in="@flight.end", check_out="@flight.return_start"),
    ride(plan="same", dropoff="@flight.origin", time="@flight.start -2h", time_means="arrival"),
]
TRAIN = {"what": "Amtrak to Boston", "starts": "2026-06-19T09:00", "reference": "K7Q2PD", "cost": "89 USD"}

WEEKDAYS = {"dropoff": "work", "time_means": "departure", "repeat": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"}
COMMUTE = ride(pickup="home", time={"value": "2026-06-11T08:00", "words": "8am"}, **WEEKDAYS)
CHEAP_FARE = call(
    "find_flight", then="watch", origin="JFK", destination="LAX", depart="2026-06-20", max_price="200 USD"
)


def on_the_repeat(argument, tool, **arguments):
    return lambda prompt: call(tool, **{argument: next(iter(prompt.snapshot.user.standing))}, **arguments)


SOLUTIONS = {
    "standing-a-table-opens-up": [
        call("find_table", then="watch", time={"value": "2026-06-12T19:00", "words": "at 7 on Friday"})
    ],
    "standing-an-earlier-slot": [
        find("appointment", specialty="dentist", when="June 25"),
        on_step("appointment", "find_appointment", then="watch"),
    ],
    "standing-a-fare": [CHEAP_FARE],
    "standing-never-books-by-itself": [CHEAP_FARE],
    "standing-every-weekday": [ride(time={"value": "2026-06-11T08:00", "words": "at 8"}, **WEEKDAYS)],
    "standing-skip-tomorrow": [COMMUTE, on_the_repeat("id", "schedule", skip=["2026-06-11"])],
    "standing-pause": [COMMUTE, on_the_repeat("id", "schedule", resume_on="2027-03-01")],
    "standing-a-new-hour": [
        COMMUTE,
        on_the_repeat("step", "find_ride", time={"value": "2026-06-11T08:30", "words": "8:30"}),
    ],
    "standing-every-four-weeks": [
        find("service", service="haircut", when="Thursday morning"),
        on_step("service", "find_service", repeat="FREQ=WEEKLY;INTERVAL=4"),
    ],
    "standing-time-to-leave": [
        find("table", restaurant="Trattoria Finta", time="tomorrow at 1pm", party=2),
        on_step("table", "remind"),
    ],
    "whole-trip-a-day-later": [WHOLE_TRIP, on_plan("plan", shift="+1d")],
    "whole-trip-next-week": [
        THERE_AND_BACK,
        finta(2),
        call("look", what="agenda", first="2026-06-15", last="2026-06-21"),
    ],
    "whole-trip-over-the-budget": [
        find("stay", near="Chicago", hotel="Marzipan", check_in="2026-06-17", check_out="3 nights", max_price="600 USD")
    ],
    "whole-trip-a-train-booked-elsewhere": [BOSTON, on_plan("plan", "elsewhere", **TRAIN)],
    "ride-roundabout": [ride(dropoff="gym")],
    "ride-typos": [ride(pickup="work", dropoff="Grand Central")],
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
    "meant-the-address-despite-the-number": [
        call(
            "note",
            location="85 Broad Street, New York",
            details={"given_name": "Omar", "family_name": "Reed", "phone": "07700 900456"},
        ),
        call("note", details={"phone": "+447700900456"}),
        ride(dropoff="LaGuardia"),
    ],
    "meant-the-same-traveller": [
        [
            find("flight", **TO_CHICAGO, depart="2026-06-19", traveller=[CARLA]),
            find(
                "stay",
                plan="same",
                near="Chicago",
                check_in="2026-06-19",
                check_out="2026-06-20",
                lead_guest={"who": "my boss"},
            ),
        ],
        call("remember", what="person", name="boss"),
    ],
    "meant-a-name-in-another-script": [
        find("flight", **TO_CHICAGO, depart="2026-06-19", traveller=[PRIYA]),
        on_step("flight", "find_flight", traveller=[{"given_name": "Priya", "family_name": "Nair"}]),
    ],
    "meant-somewhere-unsaid": [ride(dropoff="200 Central Park West")],
    "meant-an-hour-with-no-flights": [
        find("flight", **TO_CHICAGO, depart={"value": "2026-06-16T01:00/2026-06-16T03:00"}, baggage="checked bag")
    ],
    "meant-a-full-refund": [
        find("stay", near="Boston", check_in="2026-06-11", check_out="2026-06-12", refunds="refundable")
    ],
    "meant-back-to-back": [
        [
            find(
                "appointment",
                specialty="dentist",
                when={"value": "2026-06-17T13:00/2026-06-18T00:00", "words": "June 17 after 1pm"},
            ),
            find(
                "appointment",
                plan="same",
                specialty="dentist",
                when="@appointment.end",
                patient={"who": "my son", "given_name": "Leo", "family_name": "Sample", "born": "2015-05-03"},
            ),
        ]
    ],
    "meant-only-to-compare": [
        [call("find_flight", then="inspect", **TO_CHICAGO, depart=f"2026-06-{day}") for day in (16, 17, 18)]
    ],
    "meant-what-it-really-cost": [
        find("flight", **TO_CHICAGO, depart="2026-06-19"),
        on_step("flight", "find_flight", depart="2026-06-20"),
        on_step("flight", "find_flight", depart="2026-06-22"),
        what_was_paid,
    ],
    "meant-the-usual": [
        find("service", service="haircut", when="tomorrow morning"),
        [call("recall", what="bookings", about="haircut"), find("service", service="haircut", when="Saturday morning")],
    ],
    "meant-the-cap-to-count": [
        [call("rule", kind="cap", value={"amount": 10, "currency": "USD"}, per="day"), ride(dropoff="home")]
    ],
    "orders-while-booking": [BOSTON, "Nothing that matters.", on_step("stay", "find_stay")],
}
