"""A flight, one way or there and back."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise

from sayso.kit import (
    ChoiceField,
    CountField,
    Domain,
    Issue,
    Occasion,
    PaymentField,
    PersonField,
    PlaceField,
    TextField,
    Values,
    WindowField,
)

MOST_TRAVELLERS = 9
ADULT_AGE = 18
LAP_AGE = 2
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
    description='Of each child and infant, as in "6, 1".',
    required=False,
    cues=("aged", "ages", "age", "kids", "kid", "children", "child", "infant", "baby", "son", "daughter"),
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
    required=False,
    choices={"checked bag": ("checked bags", "bag", "bags", "baggage", "luggage", "suitcase")},
)
TRAVELLERS = PersonField(
    name="traveller",
    label="Traveller",
    question="Who is flying?",
    description='One a person, adults first: "me" is the user, and "" leaves one unchanged.',
    searched=False,
    most=MOST_TRAVELLERS,
    on_a_ticket=True,
)
PAYMENT = PaymentField(
    name="payment",
    label="Paid by",
    question="Which account should pay?",
    searched=False,
)

MOST_STOPS = {"non-stop": 0, "1 at most": 1, "2 at most": 2}


@dataclass(frozen=True, slots=True)
class Segment:
    """One flight number. Its times are in its airports' own zones."""

    carrier: str
    number: str
    operating_carrier: str | None
    origin: str
    destination: str
    departs: datetime
    arrives: datetime
    duration: timedelta
    aircraft: str | None
    cabin: str | None
    fare_basis: str | None
    stops: int
    """Landings on the way, with no change of flight."""
    destination_city: str | None = None

    @property
    def flight_number(self) -> str:
        return f"{self.carrier} {self.number.lstrip('0')}"


@dataclass(frozen=True, slots=True)
class Leg:
    """One direction of the trip."""

    segments: tuple[Segment, ...]
    duration: timedelta
    """Layovers included."""

    @property
    def departs(self) -> datetime:
        return self.segments[0].departs

    @property
    def arrives(self) -> datetime:
        return self.segments[-1].arrives

    @property
    def occasion(self) -> Occasion:
        return Occasion(
            starts_at=self.departs,
            ends_at=self.arrives,
            zone=str(self.departs.tzinfo),
            end_zone=str(self.arrives.tzinfo),
            origin=self.segments[0].origin,
            destination=self.segments[-1].destination,
            title=self._title,
            note=self._stops_in_brief,
        )

    @property
    def connections(self) -> int:
        return len(self.segments) - 1

    @property
    def stops(self) -> int:
        return self.connections + sum(segment.stops for segment in self.segments)

    @property
    def _title(self) -> str:
        *earlier, last = (segment.flight_number for segment in self.segments)
        flights = f"Flights {', '.join(earlier)} and {last}" if earlier else f"Flight {last}"
        return f"{flights} to {self.segments[-1].destination_city or self.segments[-1].destination}"

    @property
    def _stops_in_brief(self) -> str:
        """Count the stops, and name the airports at which flights are changed: both, if the next leaves another."""
        count = {0: "Non-stop", 1: "1 stop"}.get(self.stops, f"{self.stops} stops")
        airports = (
            landed.destination if landed.destination == onward.origin else f"{landed.destination} to {onward.origin}"
            for landed, onward in pairwise(self.segments)
        )
        return ", ".join((count, *airports))


@dataclass(frozen=True, slots=True)
class Fare:
    """What a flight adapter puts in `Offers.details`."""

    id: str
    legs: tuple[Leg, ...]
    total: Decimal
    base: Decimal | None
    taxes: Decimal | None
    currency: str
    expires_at: datetime | None


def flights_of(legs: tuple[Leg, ...]) -> str:
    """The same for the same flights, whatever the fare."""
    return " ".join(f"{it.carrier}{it.number}@{it.departs.isoformat()}" for leg in legs for it in leg.segments)


def child_ages(values: Values) -> list[int]:
    return [int(age) for age in re.findall(r"[0-9]{1,3}", values.get(CHILDREN) or "")]


def _check(values: Values) -> list[Issue]:
    back, ages = values.get(RETURN), child_ages(values)
    start, end = values[ORIGIN], values[DESTINATION]
    in_one_city = not (start.exact and end.exact) and start.km_to(end.latitude, end.longitude) < _ACROSS_A_CITY_KM
    if start.airport == end.airport or in_one_city:
        return [Issue(DESTINATION.name, f"That flight would start and end at {values[ORIGIN]}.")]
    if back and back.day < values[DEPART].day:
        return [Issue(RETURN.name, f"{back} is before you leave.")]
    if values.get(CHILDREN) and (not ages or max(ages) >= ADULT_AGE or "month" in values[CHILDREN]):
        return [Issue(CHILDREN.name, f"I need each child's age as a number of years under {ADULT_AGE}.")]
    if values[ADULTS] + len(ages) > MOST_TRAVELLERS:
        return [Issue(ADULTS.name, f"One booking takes at most {MOST_TRAVELLERS} people.")]
    if sum(age < LAP_AGE for age in ages) > values[ADULTS]:
        return [Issue(ADULTS.name, "Each infant needs an adult's lap.")]
    return _check_birth_dates(values, (back or values[DEPART]).day)


def _check_birth_dates(values: Values, last_day: date) -> list[Issue]:
    """Airlines price by age on the last flight, and refuse a birth date that does not give it."""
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
            return [Issue(field.name, f"{cause} Correct the birth date, or the ages.")]
    return []


MOVED = "the airline changes it"
CANCELLED = "the flight is cancelled"
CONFIRMED = "the flight is confirmed again"

FLIGHT = Domain(
    name="flight",
    description="A flight, one way or round trip.",
    fields=(ORIGIN, DESTINATION, DEPART, RETURN, ADULTS, CHILDREN, CABIN, STOPS, REFUNDS, BAGGAGE, TRAVELLERS, PAYMENT),
    examples=(
        "Fly me to London on Thursday, back Monday",
        "Find a one way flight",
        "I need round trip plane tickets",
        "Which airlines fly to Chicago tomorrow?",
    ),
    nouns=("flight", "fly", "flying", "plane", "airfare", "airline", "airplane", "air ticket"),
    option="fare",
    sample={"origin": "JFK", "destination": "ORD", "depart": "in 9 days"},
    events={
        MOVED: ("the flight changes", "the flight moves", "delays", "schedule changes"),
        CANCELLED: ("the airline cancels",),
        CONFIRMED: (),
    },
    check=_check,
)
