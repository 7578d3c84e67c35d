"""A flight, one way, there and back, or through several cities."""

import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from sayso.domains.flight_text import LoyaltyAccount, SeatWish, read_accounts, read_seats
from sayso.kit import (
    ChoiceField,
    CountField,
    Domain,
    Issue,
    ListField,
    PaymentField,
    PersonField,
    Place,
    PlaceField,
    RecordField,
    TextField,
    Values,
    Window,
    WindowField,
)

MOST_TRAVELLERS = 9
ADULT_AGE = 18
LAP_AGE = 2
ON_A_LAP, IN_A_SEAT = "on a lap", "in a seat"
_ACROSS_A_CITY_KM = 60

ORIGIN = PlaceField(
    name="origin",
    label="From",
    question="Where are you flying from?",
    role="origin",
    airport=True,
    cues=("from", "out of", "leaving from"),
)
DESTINATION = PlaceField(
    name="destination",
    label="To",
    question="Where are you flying to?",
    role="destination",
    airport=True,
    cues=("to", "into"),
)
DEPART = WindowField(
    name="depart",
    label="Leaving",
    question="Which day do you want to leave?",
    description="One day, or part of one.",
    span="day",
    cues=("leaving", "leave", "departing", "depart", "departs", "leaves", "departure", "outbound", "out"),
)
RETURN = WindowField(
    name="return_on",
    label="Coming back",
    question="Which day do you want to come back?",
    description="Only for a round trip.",
    required=False,
    span="day",
    after=DEPART.name,
    zone_of=DESTINATION.name,
    cues=("back", "returning", "return", "returns", "until", "till", "coming back", "inbound"),
)
LEG_ORIGIN = PlaceField(name="origin", label="From", question="Where from?", airport=True)
LEG_DESTINATION = PlaceField(name="destination", label="To", question="Where to?", airport=True)
LEG_DEPART = WindowField(
    name="depart", label="Leaving", question="Which day?", span="day", after=DEPART.name, zone_of=LEG_ORIGIN.name
)
LEGS = ListField.of(
    RecordField(
        name="legs",
        label="Onward leg",
        question="Where do you fly next, and when?",
        description="Multi-city: those after the first.",
        required=False,
        detail=True,
        parts=(LEG_ORIGIN, LEG_DESTINATION, LEG_DEPART),
    ),
    most=5,
)
ADULTS = CountField(
    name="adults",
    label="Adults",
    question="How many adults are flying?",
    description="Aged 18 or over.",
    default=1,
    most=MOST_TRAVELLERS,
    cues=("for",),
    units=(
        "adults",
        "adult",
        "people",
        "person",
        "passengers",
        "passenger",
        "of us",
        "seats",
        "seat",
        "tickets",
        "ticket",
    ),
)
CHILDREN = TextField(
    name="child_ages",
    label="Children's ages",
    question="How old will each child be on the last flight?",
    description='On the last flight, infants too: "6, 1".',
    required=False,
    cues=("aged", "ages", "age", "kids", "kid", "children", "child", "infant", "baby", "son", "daughter"),
)
BABY = ChoiceField(
    name="baby",
    label="Baby",
    question="Is the baby on a lap, or in a seat?",
    required=False,
    detail=True,
    choices={ON_A_LAP: ("lap", "on my lap"), IN_A_SEAT: ("own seat",)},
)
CABIN = ChoiceField(
    name="cabin",
    label="Cabin",
    question="Which cabin?",
    default="economy",
    remember=True,
    choices={
        "premium economy": (),
        "economy": ("coach", "economy class"),
        "business": ("business class",),
        "first": ("first class",),
    },
)
STOPS = ChoiceField(
    name="stops",
    label="Stops",
    question="How many stops will do?",
    required=False,
    choices={"non-stop": ("nonstop", "non stop", "direct"), "1 at most": ("one stop",), "2 at most": ("two stops",)},
)
REFUNDS = ChoiceField(
    name="refunds",
    label="Wanted",
    question="Must it be refundable?",
    required=False,
    choices={"refundable": ("money back",)},
)
BAGGAGE = ChoiceField(
    name="baggage",
    label="Wanted with",
    question="Must it include a checked bag?",
    description="Only fares that include one.",
    required=False,
    choices={"checked bag": ("checked bags", "bag", "bags", "baggage", "luggage", "suitcase")},
)
TRAVELLERS = PersonField(
    name="traveller",
    label="Traveller",
    question="Who is flying?",
    description="One a person, adults first: {} leaves one unchanged.",
    searched=False,
    most=MOST_TRAVELLERS,
    on_a_ticket=True,
)
SEAT = TextField(
    name="seat",
    label="Seat",
    question="Which seat: window, aisle, middle, together, a number such as 14A, or none?",
    description='window, aisle, middle, together or "14A, 14B"; ";" between legs.',
    required=False,
    searched=False,
    detail=True,
    priced=True,
)
CHECKED_BAGS = CountField(
    name="checked_bags",
    label="Checked bags, per person",
    question="How many bags is each traveller checking?",
    description="Per traveller, in all.",
    required=False,
    searched=False,
    detail=True,
    priced=True,
    least=0,
    most=5,
    units=("checked bags", "bags", "suitcases"),
)
LOYALTY = ListField.of(
    TextField(
        name="loyalty",
        label="Loyalty number",
        question="What is the airline's two-letter code and the number, as in BA 12345678?",
        description='One a traveller: "BA 123456".',
        required=False,
        searched=False,
        remember=True,
        detail=True,
        priced=True,
        belongs_to=TRAVELLERS.name,
    ),
    most=MOST_TRAVELLERS,
)
PAYMENT = PaymentField(
    name="payment",
    label="Paid by",
    question="Which account should pay?",
    searched=False,
)

DAYS = tuple(it.name for it in (DEPART, RETURN, *LEGS.flattened()) if isinstance(it, WindowField))
"""The names of the fields that say when each leg leaves."""
MOST_STOPS = {"non-stop": 0, "1 at most": 1, "2 at most": 2}


class Route(NamedTuple):
    """One leg as it is asked for."""

    origin: Place
    destination: Place
    window: Window
    label: str
    destination_field: str
    window_field: str
    """The names of the fields that hold those two."""


def routes(values: Values) -> list[Route]:
    """Return the legs asked for, in order."""
    start, end = values[ORIGIN], values[DESTINATION]
    found = [Route(start, end, values[DEPART], "Outbound", DESTINATION.name, DEPART.name)]
    if back := values.get(RETURN):
        found.append(Route(end, start, back, "Return", ORIGIN.name, RETURN.name))
    for entry in map(LEGS.nth, range(1, LEGS.most + 1)):
        if leg := values.get(entry):
            _, to, on = (field.name for field in entry.flattened())
            found.append(Route(leg[LEG_ORIGIN], leg[LEG_DESTINATION], leg[LEG_DEPART], entry.label, to, on))
    return found


def child_ages(values: Values) -> list[int]:
    return [int(age) for age in re.findall(r"[0-9]{1,3}", values.get(CHILDREN) or "")]


def seat_wishes(values: Values) -> tuple[SeatWish, ...]:
    """Return the wish for each leg."""
    wishes = read_seats(values.get(SEAT) or "") or (SeatWish(),)
    return wishes * len(routes(values)) if len(wishes) == 1 else wishes


def loyalty_accounts(values: Values, traveller: int) -> tuple[LoyaltyAccount, ...]:
    """Return the accounts of one traveller, counted from 1."""
    return read_accounts(values.get(LOYALTY.nth(traveller)) or "") or ()


def _check(values: Values) -> list[Issue]:
    """Find the first thing wrong. Each check may rely on those before it."""
    for check in (_check_routes, _check_party, _check_birth_dates, _check_seats, _check_loyalty):
        if issue := next(check(values), None):
            return [issue]
    return []


def _check_routes(values: Values) -> Iterator[Issue]:
    if values.get(RETURN) and values.get(LEGS):
        yield Issue(RETURN.name, "A multi-city ticket has no return date: give the flight home as its last leg.")
    asked = routes(values)
    for route in asked:
        start, end = route.origin, route.destination
        in_one_city = not (start.exact and end.exact) and start.km_to(end.latitude, end.longitude) < _ACROSS_A_CITY_KM
        if start.airport == end.airport or in_one_city:
            yield Issue(route.destination_field, f"That flight would start and end at {start}.")
    for earlier, later in pairwise(asked):
        if later.window.day < earlier.window.day:
            before = "you leave" if later.window_field == RETURN.name else f"the leg ahead of it, on {earlier.window}"
            yield Issue(later.window_field, f"{later.window} is before {before}.")


def _check_party(values: Values) -> Iterator[Issue]:
    ages = child_ages(values)
    if values.get(CHILDREN) and (not ages or max(ages) >= ADULT_AGE or "month" in values[CHILDREN]):
        yield Issue(CHILDREN.name, f"I need each child's age as a number of years under {ADULT_AGE}.")
    if values.get(BABY) and not ages:
        yield Issue(CHILDREN.name, "I need the baby's age in years, which is 0 until the first birthday.")
    if values[ADULTS] + len(ages) > MOST_TRAVELLERS:
        yield Issue(ADULTS.name, f"One booking takes at most {MOST_TRAVELLERS} people.")
    if _on_laps(values) > values[ADULTS]:
        yield Issue(ADULTS.name, "Each infant needs an adult's lap, unless you ask for them to be in a seat.")


def _on_laps(values: Values) -> int:
    return 0 if values.get(BABY) == IN_A_SEAT else sum(age < LAP_AGE for age in child_ages(values))


def _check_seats(values: Values) -> Iterator[Issue]:
    if not (text := values.get(SEAT)):
        return
    wishes, legs = read_seats(text), len(routes(values))
    seated = values[ADULTS] + len(child_ages(values)) - _on_laps(values)
    if wishes is None:
        yield Issue(SEAT.name, "I can choose a seat only by its position or its number.")
    elif len(wishes) not in (1, legs):
        has = "one leg" if legs == 1 else f"{legs} legs"
        yield Issue(SEAT.name, f"Those are seats for {len(wishes)} legs, and this ticket has {has}.")
    elif any(wish.numbers and not len(wish.numbers) == len(set(wish.numbers)) == seated for wish in wishes):
        wanted = "one seat number" if seated == 1 else f"{seated} different seat numbers, in the travellers' order"
        by_leg = ' For other seats on each leg, put a semicolon between the legs, as in "14A; 22C".' if legs > 1 else ""
        yield Issue(SEAT.name, f"I need {wanted}.{by_leg}")


def _check_loyalty(values: Values) -> Iterator[Issue]:
    party = values[ADULTS] + len(child_ages(values))
    for number in range(1, LOYALTY.most + 1):
        field = LOYALTY.nth(number)
        accounts = read_accounts(values.get(field) or "")
        if accounts is None:
            yield Issue(field.name, "I can't tell the airline and the number in that.")
        elif accounts and number > party:
            cause = f"That loyalty number is for traveller {number}, who is not on this booking."
            yield Issue(field.name, f"{cause} Put one person's numbers together, with commas between, or say none.")


def _check_birth_dates(values: Values) -> Iterator[Issue]:
    """Airlines price by age on the last flight, and refuse a birth date that does not give it."""
    last_day = routes(values)[-1].window.day
    searched = [None] * values[ADULTS] + child_ages(values)
    for number, expected in enumerate(searched, start=1):
        field = TRAVELLERS.nth(number)
        if (person := values.get(field)) is None or (born := person.born_on) is None:
            continue
        age = last_day.year - born.year - ((last_day.month, last_day.day) < (born.month, born.day))
        if not (ADULT_AGE <= age < 125 if expected is None else age == expected):
            priced = "an adult" if expected is None else f"age {expected}"
            would_be = f"would be {age}" if age >= 0 else "would not be born yet"
            cause = f"Born on {born.day} {born:%b %Y}, {person.given_name} {would_be}, but this fare is for {priced}."
            remedy = "Correct the birth date or, if it is right, send me a message with the children's ages."
            yield Issue(field.name, f"{cause} {remedy}")


MOVED = "the airline changes it"
CANCELLED = "the flight is cancelled"
CONFIRMED = "the flight is confirmed again"

FLIGHT = Domain(
    name="flight",
    description="A flight: one way, round trip or multi-city.",
    fields=(
        ORIGIN,
        DESTINATION,
        DEPART,
        RETURN,
        LEGS,
        ADULTS,
        CHILDREN,
        BABY,
        CABIN,
        STOPS,
        REFUNDS,
        BAGGAGE,
        TRAVELLERS,
        SEAT,
        CHECKED_BAGS,
        LOYALTY,
        PAYMENT,
    ),
    examples=(
        "Fly me to London on Thursday, back Monday",
        "Find a one way flight",
        "I need round trip plane tickets",
        "Which airlines fly to Chicago tomorrow?",
    ),
    nouns=("flight", "fly", "flying", "plane", "airfare", "airline", "airplane", "air ticket"),
    option="fare",
    ask_ahead=timedelta(weeks=4),
    leave_before=timedelta(hours=3),
    sample={"origin": "JFK", "destination": "ORD", "depart": "in 9 days"},
    events={
        MOVED: ("the flight changes", "the flight moves", "delays", "schedule changes"),
        CANCELLED: ("the airline cancels",),
        CONFIRMED: (),
    },
    check=_check,
)
