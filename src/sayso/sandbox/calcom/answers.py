"""Checks what a booking says against what its page asks: the host's questions, and where to meet."""

from pydantic import JsonValue

from sayso.sandbox.calcom.errors import refusal
from sayso.sandbox.calcom.pages import PHONE_FIELD, Page
from sayso.sandbox.calcom.shapes import AttendeeAddress, AttendeePhone, Creation
from sayso.sandbox.documents import Json

VIDEO_ROOM = "https://app.cal.com/video/{uid}"
_TYPES: dict[str, tuple[type, ...]] = {"number": (int, float), "boolean": (bool,), "multiselect": (list,)}
_DEFAULT_FIELDS = ("title", "notes")


def responses(page: Page, asked: Creation) -> Json:
    given = asked.bookingFieldsResponses
    if unknown := given.keys() - {*_DEFAULT_FIELDS, *(it["slug"] for it in page.questions)}:
        raise refusal(400, f"This event type has no booking field {min(unknown)}.")
    given = given | {PHONE_FIELD: asked.attendee.phoneNumber}
    for question in page.questions:
        _check(question, given.get(question["slug"]))
    known = {"name": asked.attendee.name, "email": asked.attendee.email, "guests": asked.guests}
    return known | {slug: answer for slug, answer in given.items() if answer is not None}


def location(page: Page, asked: Creation) -> str:
    """Return where the meeting is, as a booking words it."""
    chosen = asked.location.model_dump() if asked.location else page.locations[0]
    kind = (chosen["type"], chosen.get("integration"))
    listed = next((it for it in page.locations if (it["type"], it.get("integration")) == kind), None)
    if listed is None:
        raise refusal(400, "That location is not one of this event type's.")
    match asked.location:
        case AttendeeAddress(address=theirs) | AttendeePhone(phone=theirs):
            return theirs
    if listed["type"].startswith("attendee"):
        raise refusal(400, f"This event type needs a location of type {listed['type']}.")
    return str(listed.get("address", VIDEO_ROOM))


def _check(question: Json, answer: JsonValue) -> None:
    slug = question["slug"]
    if answer in (None, "", []):
        if question["required"]:
            raise refusal(400, f"The required booking field {slug} has no response.")
        return
    if type(answer) not in _TYPES.get(question["type"], (str,)):
        raise refusal(400, f"The response to {slug} is of the wrong type for a {question['type']} field.")
    chosen = answer if isinstance(answer, list) else [answer]
    if "options" in question and any(it not in question["options"] for it in chosen):
        raise refusal(400, f"The response to {slug} is not among its options.")
