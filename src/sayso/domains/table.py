"""A table at a restaurant."""

from datetime import time

from sayso.domains.nearby import NEAR
from sayso.kit import ChoiceField, CountField, Domain, PersonField, TextField, TimeField

TIME = TimeField(
    name="time",
    label="When",
    question="For which day and time?",
    description="Not a range.",
    usual=(time(11), time(22, 59)),
)
PARTY = CountField(
    name="party",
    label="Party",
    question="For how many people?",
    most=20,
    cues=("for", "party of", "group of", "we are", "we're"),
    units=("people", "person", "guests", "of us", "diners", "adults", "seats", "persons"),
)
CUISINE = ChoiceField(
    name="cuisine",
    label="Food",
    question="What kind of food?",
    required=False,
    open=True,
    choices={
        **dict.fromkeys(("american", "british", "chinese", "french", "indian", "mexican", "thai", "vegetarian"), ()),
        "italian": ("pizza", "pasta"),
        "japanese": ("sushi", "ramen"),
    },
)
RESTAURANT = TextField(
    name="restaurant",
    label="Restaurant",
    question="Which restaurant?",
    required=False,
    cues=("at", "called"),
)
NOTE = TextField(
    name="note",
    label="Note for the restaurant",
    question="What should the restaurant be told?",
    required=False,
    searched=False,
    detail=True,
)
GUEST = PersonField(
    name="guest",
    label="In the name of",
    question="What name and phone number should the restaurant have?",
    searched=False,
)

ACCEPTED = "the restaurant accepts"
MOVED = "the table is moved"
CALLED_OFF = "the restaurant cancels or declines"
ENDED = "the meal is over"

TABLE = Domain(
    name="table",
    description="A table at a restaurant.",
    fields=(NEAR, TIME, PARTY, CUISINE, RESTAURANT, NOTE, GUEST),
    examples=(
        "Table for two on Friday at 7",
        "Reserve a restaurant for dinner",
        "I'm hungry and want somewhere to eat",
        "Book lunch for four tomorrow",
        "Find a place that serves good food",
    ),
    nouns=("restaurant", "dinner", "lunch", "brunch", "supper", "meal", "eat", "dine", "eatery", "bistro"),
    option="seating",
    later="at the restaurant",
    seller=RESTAURANT.name,
    sample={"time": "tomorrow at 7pm", "party": "2"},
    events={
        ACCEPTED: ("the restaurant confirms",),
        MOVED: ("the table changes",),
        CALLED_OFF: ("the restaurant cancels", "the restaurant declines"),
        ENDED: ("the meal ends",),
    },
)
