"""A hotel room for some nights."""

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
    Values,
    WindowField,
)

_MOST_NIGHTS = 99

NEAR = PlaceField(
    name="near",
    label="Near",
    question="Where do you want to stay?",
    cues=("in", "near", "close to", "around", "trip to", "going to", "traveling to", "travelling to", "visiting"),
)
HOTEL = TextField(
    name="hotel",
    label="Hotel",
    question="Which hotel?",
    required=False,
    cues=("called",),
)
CHECK_IN = WindowField(
    name="check_in",
    label="Check-in",
    question="Which day do you arrive?",
    span="date",
    cues=("from", "arriving", "checking in", "check in", "check-in"),
)
CHECK_OUT = WindowField(
    name="check_out",
    label="Check-out",
    question="How many nights, or until which day?",
    description='A hotel "for Friday" is 1 night.',
    span="date",
    after=CHECK_IN.name,
    cues=("until", "till", "leaving", "checking out", "check out", "check-out", "checkout"),
)
GUESTS = CountField(
    name="guests",
    label="Adults",
    question="How many adults are staying?",
    description="Adults, in all.",
    default=1,
    most=9,
    cues=("for",),
    units=("guests", "guest", "adults", "adult", "people", "person", "of us"),
)
CHILDREN = ListField.of(
    CountField(
        name="child_ages",
        label="Age of child",
        question="How old is each child, in years?",
        required=False,
        detail=True,
        least=0,
        most=17,
        cues=("aged", "ages", "age", "kids", "kid", "children", "child", "infant", "baby", "son", "daughter"),
    ),
    most=6,
)
ROOMS = CountField(
    name="rooms",
    label="Rooms",
    question="How many rooms?",
    default=1,
    most=9,
    units=("rooms", "room"),
)
REFUNDS = ChoiceField(
    name="refunds",
    label="Wanted",
    question="Must it be refundable?",
    required=False,
    choices={"refundable": ("free cancellation",)},
)
MEALS = ChoiceField(
    name="meals",
    label="Wanted with",
    question="Must it include breakfast?",
    required=False,
    choices={"breakfast": ()},
)
NOTE = TextField(
    name="note",
    label="Request (not guaranteed)",
    question="What would you like to ask the hotel for?",
    required=False,
    searched=False,
    detail=True,
)
LEAD_GUEST = PersonField(
    name="lead_guest",
    label="Booked for",
    question="What name, phone number and email address should the hotel have?",
    searched=False,
    parts=("given_name", "family_name", "phone", "email"),
)
PAYMENT = PaymentField(
    name="payment",
    label="Paid by",
    question="Which account should pay?",
    searched=False,
)


def nights(values: Values) -> int:
    return (values[CHECK_OUT].day - values[CHECK_IN].day).days


def _check(values: Values) -> list[Issue]:
    if not 1 <= nights(values) <= _MOST_NIGHTS:
        return [Issue(CHECK_OUT.name, f"A stay lasts from 1 to {_MOST_NIGHTS} nights.")]
    if values[ROOMS] > values[GUESTS]:
        return [Issue(GUESTS.name, "Each room needs an adult.")]
    return []


CHANGED = "the stay changes"
CANCELLED = "the stay is cancelled"

STAY = Domain(
    name="stay",
    description="A hotel room.",
    fields=(NEAR, HOTEL, CHECK_IN, CHECK_OUT, GUESTS, CHILDREN, ROOMS, REFUNDS, MEALS, NOTE, LEAD_GUEST, PAYMENT),
    examples=(
        "Find me a hotel in Boston on Friday for two nights",
        "I need somewhere to stay",
        "Book a room for the weekend",
        "Search for accommodation near the station",
        "Rent a house or an apartment for our holiday",
    ),
    nouns=(
        "hotel",
        "stay",
        "room",
        "accommodation",
        "motel",
        "hostel",
        "lodging",
        "guesthouse",
        "a house",
        "holiday home",
    ),
    option="room",
    occupies=False,
    ask_ahead=timedelta(weeks=4),
    leave_before=timedelta(hours=3),
    sample={"near": "Boston", "check_in": "in 9 days", "check_out": "2 nights"},
    later="at the hotel",
    events={CHANGED: ("the hotel changes",), CANCELLED: ("the hotel cancels",)},
    check=_check,
)
