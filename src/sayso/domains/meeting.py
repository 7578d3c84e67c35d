"""A meeting booked on somebody's own booking page, such as a call or a consultation."""

from datetime import time, timedelta

from sayso.kit import Domain, LinkField, PersonField, TextField, WindowField

LINK = LinkField(
    name="link", label="Page", question="What is the link to their booking page?", description="Or its saved name."
)
WHEN = WindowField(name="when", label="When", question="When would suit you?", usual=(time(8), time(19, 59)))
NOTE = TextField(
    name="note",
    label="Note",
    question="What should they know beforehand?",
    required=False,
    searched=False,
    detail=True,
)
ATTENDEE = PersonField(
    name="attendee",
    label="For",
    question="What name and email address should they have?",
    parts=("given_name", "family_name", "email"),
    searched=False,
)

ACCEPTED = "the host accepts"
MOVED = "the meeting is moved"
CALLED_OFF = "the host cancels or declines"

MEETING = Domain(
    name="meeting",
    description="A time on a booking page, by its link.",
    fields=(LINK, WHEN, NOTE, ATTENDEE),
    examples=("Book https://cal.com/sample/intro next week", "Schedule a meeting on their booking page"),
    option="meeting",
    seller=LINK.name,
    leave_before=timedelta(minutes=10),
    sample={"link": "https://cal.com/sample/intro", "when": "next week"},
    events={
        ACCEPTED: ("the host confirms",),
        MOVED: ("the meeting changes",),
        CALLED_OFF: ("the host cancels", "the host declines"),
    },
)
