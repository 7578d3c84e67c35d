"""A local service, such as a haircut or a plumber's visit."""

from datetime import time, timedelta

from sayso.domains.nearby import NEAR
from sayso.kit import ChoiceField, Domain, PersonField, PlaceField, TextField, WindowField

JOB = ChoiceField(
    name="service",
    label="Service",
    question="What do you need done?",
    description='A word or two, such as "haircut" or "plumber".',
    open=True,
    choices={
        "haircut": (
            "hair cut",
            "hair",
            "barber",
            "hairdresser",
            "salon",
            "stylist",
            "hairstylist",
            "trim",
            "barbershop",
        ),
        "plumber": ("plumbing", "leak", "drain"),
        "massage": ("masseur", "masseuse"),
        "manicure": ("nails", "nail salon"),
        **dict.fromkeys(("cleaner", "electrician", "handyman", "locksmith"), ()),
    },
)
WHEN = WindowField(
    name="when",
    label="When",
    question="When would suit you?",
    usual=(time(8), time(19, 59)),
)
BUSINESS = TextField(
    name="business",
    label="With",
    question="With which business?",
    required=False,
    cues=("at", "called"),
)
STAFF = TextField(name="staff", label="Member of staff", question="Who would you like?", required=False, detail=True)
NOTE = TextField(
    name="note",
    label="Note for them",
    question="What should they be told?",
    required=False,
    searched=False,
    detail=True,
)
ADDRESS = PlaceField(
    name="address",
    label="Your address",
    question="Where should they come?",
    description="Only for a visit to the user.",
    required=False,
    searched=False,
)
CUSTOMER = PersonField(
    name="customer",
    label="For",
    question="What name and phone number should they have?",
    searched=False,
)

ACCEPTED = "the business accepts"
MOVED = "the visit is moved"
CALLED_OFF = "the business cancels or declines"

SERVICE = Domain(
    name="service",
    description="A local service, such as a haircut, a massage or a plumber.",
    fields=(JOB, NEAR, WHEN, BUSINESS, STAFF, NOTE, ADDRESS, CUSTOMER),
    examples=(
        "I need a haircut on Saturday",
        "Get a plumber to fix the leak",
        "Book me in at a hair salon",
        "Find a stylist or a barber",
        "Send a tradesman to repair something broken",
    ),
    nouns=("appointment",),
    option="job",
    seller=BUSINESS.name,
    called=lambda values: values.get(JOB),
    ask_ahead=timedelta(weeks=3),
    sample={"service": "haircut", "when": "next week"},
    events={
        ACCEPTED: ("the business confirms",),
        MOVED: ("the visit changes",),
        CALLED_OFF: ("the business cancels", "the business declines"),
    },
)
