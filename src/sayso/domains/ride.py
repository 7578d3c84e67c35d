"""A car with a driver, now or at a set time."""

from datetime import timedelta

from sayso.kit import (
    ChoiceField,
    CountField,
    Domain,
    Issue,
    ListField,
    PaymentField,
    PersonField,
    PlaceField,
    TextField,
    TimeField,
    Values,
)

TIME_TO_HAIL = timedelta(minutes=12)
"""For a car that cannot be reserved: time to answer a card, and for the car to come."""
_WALKABLE_KM = 0.05

PICKUP = PlaceField(
    name="pickup",
    label="Pickup",
    question="Where should the car pick you up?",
    role="origin",
    cues=(
        "from",
        "pick me up at",
        "pick me up from",
        "pick us up at",
        "pick us up from",
        "pick up at",
        "pickup at",
        "collect me at",
        "starting at",
    ),
)
DROPOFF = PlaceField(
    name="dropoff",
    label="Drop-off",
    question="Where are you going?",
    role="destination",
    cues=(
        "to",
        "drop me at",
        "drop me off at",
        "drop us at",
        "drop us off at",
        "drop off at",
        "destination is",
        "be at",
        "arrive at",
        "reach",
    ),
)
STOPS = ListField.of(
    PlaceField(name="stops", label="Stop", question="Where should the car stop on the way?", detail=True), most=3
)
TIME = TimeField(
    name="time",
    label="Pickup time",
    question="When do you want to be picked up?",
    now_within=timedelta(minutes=6),
    arrival_buffer=timedelta(minutes=10),
    cues=("pick me up", "pick us up", "pick up", "pickup", "collect me"),
)
PASSENGERS = CountField(
    name="passengers",
    label="Passengers",
    question="How many people are riding?",
    default=1,
    most=8,
    cues=("for", "group of", "party of", "we are", "we're", "there are", "there will be"),
    units=(
        "people",
        "person",
        "passengers",
        "passenger",
        "riders",
        "of us",
        "adults",
        "seats",
        "seat",
        "persons",
        "pax",
    ),
)
PRODUCT = ChoiceField(
    name="product",
    label="Product",
    question="What kind of car would you like?",
    required=False,
    choices={
        "standard": ("regular", "normal", "uberx", "economy"),
        "comfort": ("comfortable", "legroom"),
        "xl": ("uberxl", "large", "big", "bigger", "van", "suv", "minivan"),
        "premium": ("black", "luxury", "luxurious", "lux", "executive", "fancy", "limo"),
    },
)
ACCESS = ChoiceField(
    name="access",
    label="Access",
    question="What does the car need to take?",
    remember=True,
    required=False,
    choices={"wheelchair": ("accessible", "wav")},
    cues=("ramp", "chair", "powerchair", "wheelchairs", "scooter", "mobility", "disabled", "disability", "step-free"),
)
NOTE = TextField(
    name="note",
    label="Note for the driver",
    question="What should the driver be told?",
    required=False,
    searched=False,
    detail=True,
)
RIDER = PersonField(
    name="rider",
    label="Rider",
    question="What name and mobile number should the driver have?",
    searched=False,
)
PAYMENT = PaymentField(
    name="payment",
    label="Paid by",
    question="Which account should pay?",
    cues=("pay with", "charge", "bill", "on my", "on the", "use", "using"),
)


def _check(values: Values) -> list[Issue]:
    pickup, dropoff = values[PICKUP], values[DROPOFF]
    if pickup.km_to(dropoff.latitude, dropoff.longitude) < _WALKABLE_KM and not values[STOPS]:
        return [Issue(PICKUP.name, f"That ride would start and end at {dropoff}.")]
    return []


ASSIGNED = "a driver is on the way"
REASSIGNED = "the driver is replaced"
MOVING = "the car's location changes"
ARRIVING = "the driver arrives"
STARTED = "the ride starts"
ENDED = "the ride ends"
CANCELLED = "the ride is cancelled on my side"
FELL_THROUGH = "the driver cancels or none is found"

RIDE = Domain(
    name="ride",
    description="A taxi or car ride, now or at a set time. To a flight, arrive 2h before unless told.",
    fields=(PICKUP, DROPOFF, STOPS, TIME, PASSENGERS, PRODUCT, ACCESS, NOTE, RIDER, PAYMENT),
    examples=(
        "Get me home",
        "Book me to the airport for 7am",
        "How much is a cab to Newark?",
        "I need a taxi",
        "Pick me up in twenty minutes",
        "Take me to work",
        "Order a car to the station for three of us",
        "Drive me to the office",
        "I need transportation to get somewhere",
    ),
    nouns=(
        "ride",
        "cab",
        "taxi",
        "car",
        "uber",
        "lift",
        "driver",
        "taxicab",
        "minicab",
        "rideshare",
        "chauffeur",
        "transport",
    ),
    option=PRODUCT.name,
    propose_best=True,
    ask_ahead=timedelta(hours=13),  # the evening before, for a morning
    leave_before=timedelta(minutes=10),
    sample={"dropoff": "home"},
    events={
        ASSIGNED: ("a driver accepts", "a driver is assigned", "a driver is found"),
        REASSIGNED: ("the driver changes", "the driver drops out"),
        MOVING: ("location", "ETA", "how far", "where the driver is", "where the car is"),
        ARRIVING: (
            "the car arrives",
            "the ride arrives",
            "the driver is here",
            "the car is here",
            "shows up",
            "arrivals",
        ),
        STARTED: ("the trip starts", "picked up"),
        ENDED: ("the trip ends", "dropped off", "the ride is over", "the ride is completed"),
        CANCELLED: (),
        FELL_THROUGH: ("the driver cancels", "no driver is found", "cancellations"),
    },
    check=_check,
)
