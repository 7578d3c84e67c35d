"""An appointment with a dentist, a doctor or the like."""

from datetime import time, timedelta

from sayso.domains.nearby import NEAR
from sayso.kit import ChoiceField, Domain, Issue, Person, PersonField, TextField, Values, WindowField

_ADULT_AGE = 18

SPECIALTY = ChoiceField(
    name="specialty",
    label="Kind",
    question="Who do you need to see?",
    description='Such as "dentist" or "doctor".',
    open=True,
    choices={
        "dentist": ("dental", "teeth", "tooth", "toothache", "hygienist", "orthodontist"),
        "doctor": ("gp", "physician", "general practitioner", "practitioner", "primary care", "pediatrician"),
        "optometrist": ("optician", "eye doctor", "eye exam", "eye test"),
        "dermatologist": ("skin doctor",),
        "gynecologist": ("gynaecologist", "obgyn"),
        "physiotherapist": ("physio", "physical therapist"),
        **dict.fromkeys(("cardiologist", "chiropractor", "ophthalmologist", "psychiatrist"), ()),
    },
)
WHEN = WindowField(
    name="when",
    label="When",
    question="When would suit you?",
    usual=(time(7), time(18, 59)),
)
CLINIC = TextField(
    name="clinic",
    label="Clinic",
    question="Which clinic?",
    required=False,
    cues=("at", "called"),
)
REASON = TextField(
    name="reason",
    label="Reason",
    question="What is the visit for?",
    description="For the clinic, only if the user gave one.",
    required=False,
    searched=False,
)
PATIENT = PersonField(
    name="patient",
    label="Patient",
    question="What are the patient's name and date of birth?",
    parts=("given_name", "family_name", "born_on"),
    searched=False,
)
CONTACT = PersonField(
    name="contact",
    label="Contact or guardian",
    question="What name and phone number should the clinic have for you?",
    searched=False,
)

ACCEPTED = "the clinic accepts"
MOVED = "the appointment is moved"
CALLED_OFF = "the clinic cancels or declines"
ENDED = "the appointment is over"


def is_for_a_child(values: Values) -> bool:
    born_on, day = values[PATIENT].born_on, values[WHEN].day
    return born_on is not None and (day.year - _ADULT_AGE, day.month, day.day) < born_on.timetuple()[:3]


def _called(values: Values) -> str:
    """Name the patient if somebody else books for them, so that a family's visits can be told apart."""
    noun = f"{values.get(SPECIALTY) or ''} appointment".strip()
    patient, contact = values.get(PATIENT), values.get(CONTACT)
    if patient and patient.given_name and not (contact and _have_one_name(patient, contact)):
        return f"{noun} for {patient.given_name}"
    return noun


def _have_one_name(one: Person, other: Person) -> bool:
    return (one.given_name, one.family_name) == (other.given_name, other.family_name)


def _check(values: Values) -> list[Issue]:
    patient, contact = values.get(PATIENT), values.get(CONTACT)
    if not (patient and patient.born_on and contact):
        return []
    if patient.born_on > values[WHEN].end.date():
        return [Issue(PATIENT.name, f"{patient.born_on} is in the future.")]
    if _have_one_name(patient, contact) and is_for_a_child(values):
        return [Issue(CONTACT.name, "A child needs a parent or guardian as the contact.")]
    return []


APPOINTMENT = Domain(
    name="appointment",
    description="An appointment with a dentist, doctor or other clinician.",
    fields=(SPECIALTY, NEAR, WHEN, CLINIC, REASON, PATIENT, CONTACT),
    examples=(
        "Find me a dentist appointment next week",
        "I need to see a doctor",
        "Book a medical check-up at the clinic",
        "My tooth hurts and I want it looked at",
        "I feel ill and should have it examined",
        "Find a medical specialist",
    ),
    nouns=("clinic", "check-up", "checkup", "medical specialist"),
    option="visit",
    seller=CLINIC.name,
    called=_called,
    ask_ahead=timedelta(weeks=4),
    sample={"specialty": "dentist", "when": "next week"},
    events={
        ACCEPTED: ("the clinic confirms",),
        MOVED: ("the appointment changes",),
        CALLED_OFF: ("the clinic cancels", "the appointment is cancelled"),
        ENDED: ("the appointment ends",),
    },
    check=_check,
)
