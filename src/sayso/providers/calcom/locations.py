"""Where a meeting is: by video, by phone or at an address. A host may offer several."""

from dataclasses import dataclass

from sayso.domains.meeting import ATTENDEE
from sayso.kit import Offer, Question, Values
from sayso.providers.calcom.api import Json
from sayso.providers.calcom.pages import Page

_RINGS_THEM = "attendeePhone"
_NAMES = {
    "address": "In person, at an address given once it is booked",
    "link": "Online, at a link given once it is booked",
    "phone": "By phone: you ring them",
    "organizersDefaultApp": "By video",
    _RINGS_THEM: "By phone: they ring you",
    "attendeeAddress": "They come to you",
    "attendeeDefined": "Where you choose",
}
# The kinds whose place the attendee must give: under which key, and how they are asked.
_OPEN = {
    "attendeeAddress": ("address", "Where should they come?"),
    "attendeeDefined": ("location", "Where is it to be?"),
}
_WHERE = "{page}.where"


@dataclass(frozen=True)
class Locations:
    page_id: int
    by_name: dict[str, Json]
    """Each as a booking request names it, by what the user is shown."""
    address: str | None
    """Set if that is the only place."""
    left_out: int

    @property
    def text(self) -> str:
        return "Your choice of place" if len(self.by_name) > 1 else next(iter(self.by_name), "As the host arranges")

    @property
    def may_ring_them(self) -> bool:
        return any(it["type"] == _RINGS_THEM for it in self.by_name.values())

    @property
    def questions(self) -> tuple[Question, ...]:
        name = _WHERE.format(page=self.page_id)
        if len(self.by_name) > 1:
            return (Question(name=name, text="How will you meet?", kind="one_of", options=tuple(self.by_name)),)
        return tuple(
            Question(name=name, text=_OPEN[it["type"]][1]) for it in self.by_name.values() if it["type"] in _OPEN
        )


def of(page: Page) -> Locations:
    """Return the places that can be asked for in one question.

    A request names a place by its kind, so only the first of each kind can be had. One that the attendee must go on
    to describe is offered only if there is no other.
    """
    listed = page.described.get("locations") or ()
    by_kind: dict[tuple[str, str | None], Json] = {}
    for place in listed:
        if place["type"] in (*_NAMES, "integration"):
            by_kind.setdefault((place["type"], place.get("integration")), place)
    usable = [it for it in by_kind.values() if it["type"] not in _OPEN] or list(by_kind.values())[:1]
    by_name = {_name(it): {key: part for key, part in it.items() if key in ("type", "integration")} for it in usable}
    address = usable[0].get("address") if len(usable) == 1 and usable[0].get("public") else None
    return Locations(page.id, by_name, address, len(listed) - len(usable))


def chosen(offer: Offer, values: Values) -> Json | None:
    """Return the place to ask for. With none, Cal.com takes the host's first."""
    kept: Json = offer.private
    name, by_name = _WHERE.format(page=kept["page"]), dict[str, Json](kept["places"])
    answer = next((str(values[it.field]) for it in offer.questions if it.name == name), "")
    place = by_name[answer] if len(by_name) > 1 else next(iter(by_name.values()), None)
    if place and place["type"] in _OPEN:
        return place | {_OPEN[place["type"]][0]: answer}
    if place and place["type"] == _RINGS_THEM:
        return place | {"phone": values[ATTENDEE].phone}
    return place


def _name(place: Json) -> str:
    if place["type"] == "integration":
        return f"By video, on {place['integration'].replace('-', ' ').title()}"
    if place["type"] == "address" and place.get("public"):
        return f"In person, at {place['address']}"
    return _NAMES[place["type"]]
