"""A page's form: what its host requires as questions, and the answers as Cal.com takes them."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from sayso.domains.meeting import ATTENDEE, NOTE
from sayso.kit import Need, Offer, Question, Values
from sayso.providers.calcom import locations
from sayso.providers.calcom.api import Json
from sayso.providers.calcom.pages import Page

_KINDS: dict[str, Literal["text", "number", "phone", "email", "yes_no", "one_of", "any_of"]] = {
    **dict.fromkeys(("text", "textarea", "address", "url"), "text"),
    **dict.fromkeys(("email", "multiemail"), "email"),
    **dict.fromkeys(("select", "radio"), "one_of"),
    **dict.fromkeys(("multiselect", "checkbox"), "any_of"),
    "number": "number",
    "phone": "phone",
    "boolean": "yes_no",
}
_NOTES, _GUESTS = "notes", "guests"
_PHONES = ("attendeePhoneNumber", "smsReminderNumber")
_FILLED_OTHERWISE = ("name", "email", "location", "rescheduleReason", _NOTES, *_PHONES)
_DEFAULT_LABELS = {"title": "What is the meeting about?", _GUESTS: "What is your guest's email address?"}


@dataclass(frozen=True)
class Form:
    page: Page

    @property
    def obstacle(self) -> str | None:
        """Say why it can be filled in only on the page itself, if so."""
        for field in self._asked:
            kind = _KINDS.get(field["type"])
            if kind is None or (kind in ("one_of", "any_of") and not field.get("options")):
                return "It has a kind of question that I can't ask"
        return None

    def put_on(self, offer: Offer) -> Offer:
        """Give an offer all that must be asked, and what `filled_in` will need in order to send the answers."""
        required, places = {it["slug"] for it in self._required}, locations.of(self.page)
        needs = {NOTE.name: Need()} if _NOTES in required else {}
        wants_phone = not required.isdisjoint(_PHONES)
        if wants_phone or places.may_ring_them:
            needs[ATTENDEE.name] = Need(parts=(*ATTENDEE.parts, "phone"))
        asked = {self._name(it): {"slug": it["slug"], "type": it["type"]} for it in self._asked}
        return offer.but(
            needs=needs,
            questions=(*places.questions, *map(self._question, self._asked)),
            private=offer.private | {"asked": asked, "wants_phone": wants_phone, "places": places.by_name},
        )

    @property
    def _required(self) -> list[Json]:
        return [it for it in self.page.described["bookingFields"] if it.get("required") and not it.get("hidden")]

    @property
    def _asked(self) -> list[Json]:
        return [it for it in self._required if it["slug"] not in _FILLED_OTHERWISE]

    def _name(self, field: Json) -> str:
        """Name a question with its page, so that what one host was told is never sent to another."""
        return f"{self.page.id}-{field['slug']}"

    def _question(self, field: Json) -> Question:
        text = field.get("label") or _DEFAULT_LABELS.get(field["slug"], field["slug"])
        options = tuple(map(str, field.get("options") or ()))
        return Question(name=self._name(field), text=text, kind=_KINDS[field["type"]], options=options)


def filled_in(offer: Offer, values: Values, zone: str) -> Json:
    """Return the parts of a booking request that come from the user."""
    kept: Json = offer.private
    person, responses = values[ATTENDEE], dict[str, Any]()
    for question in offer.questions:
        if field := kept["asked"].get(question.name):
            responses[field["slug"]] = _as_sent(values[question.field], field["type"])
    if note := values.get(NOTE):
        responses[_NOTES] = note
    attendee = {"name": str(person.only(("given_name", "family_name"))), "email": person.email, "timeZone": zone}
    parts = {
        "attendee": attendee | ({"phoneNumber": person.phone} if kept["wants_phone"] else {}),
        "guests": responses.pop(_GUESTS, None),
        "bookingFieldsResponses": responses,
        "location": locations.chosen(offer, values),
    }
    return {name: part for name, part in parts.items() if part}


def _as_sent(answer: object, kind: str) -> object:
    if isinstance(answer, Decimal):
        return int(answer) if answer == answer.to_integral_value() else float(answer)
    if isinstance(answer, tuple):
        return list(answer)
    return [answer] if kind == "multiemail" else answer
