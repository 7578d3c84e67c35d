"""What a clinic accepts: the part of R4 that scheduling needs."""

from datetime import date
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator
from pydantic_core import to_json

from sayso.sandbox.calls import Shape, Strict, explain, invalid
from sayso.sandbox.hours import Instant, epoch

AppointmentStatus = Literal[
    "proposed", "pending", "booked", "arrived", "checked-in", "fulfilled", "waitlist", "cancelled", "noshow",
    "entered-in-error",
]  # fmt: skip


class Coding(Strict):
    system: str = ""
    code: str = ""
    display: str = ""


class Concept(Strict):
    coding: list[Coding] = []
    text: str = ""


class Identifier(Strict):
    use: Literal["usual", "official", "temp", "secondary", "old"] | None = None
    system: str = ""
    value: str


class Reference(Strict):
    reference: str = Field("", pattern=r"^[A-Z][A-Za-z]+/[A-Za-z0-9.-]{1,64}$")
    display: str = ""


class Meta(Strict):
    versionId: str = ""
    lastUpdated: Instant | None = None


class Resource(Strict):
    id: str = ""
    meta: Meta | None = None


class Name(Strict):
    use: Literal["usual", "official", "temp", "nickname", "anonymous", "old", "maiden"] | None = None
    text: str = ""
    family: str = ""
    given: list[str] = []


class Contact(Strict):
    system: Literal["phone", "fax", "email", "pager", "url", "sms", "other"]
    value: str
    use: Literal["home", "work", "temp", "old", "mobile"] | None = None


class Patient(Resource):
    resourceType: Literal["Patient"]
    identifier: list[Identifier] = []
    active: bool = True
    name: list[Name]
    telecom: list[Contact] = []
    gender: Literal["male", "female", "other", "unknown"] | None = None
    birthDate: date | None = None


class Slot(Resource):
    resourceType: Literal["Slot"]
    schedule: Reference
    serviceType: list[Concept] = []
    status: Literal["free", "busy", "busy-tentative", "busy-unavailable", "entered-in-error"]
    start: Instant
    end: Instant


class Participant(Strict):
    actor: Reference
    type: list[Concept] = []
    required: Literal["required", "optional", "information-only"] | None = None
    status: Literal["accepted", "declined", "tentative", "needs-action"]


class Appointment(Resource):
    resourceType: Literal["Appointment"]
    status: AppointmentStatus
    participant: list[Participant]
    identifier: list[Identifier] = []
    slot: list[Reference] = []
    start: Instant | None = None
    end: Instant | None = None
    created: Instant | None = None
    minutesDuration: int | None = Field(None, ge=1)
    serviceType: list[Concept] = []
    specialty: list[Concept] = []
    appointmentType: Concept | None = None
    reasonCode: list[Concept] = []
    cancelationReason: Concept | None = None
    description: str = ""
    comment: str = ""
    patientInstruction: str = ""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if (self.start is None) != (self.end is None):
            raise ValueError("start and end come together")
        if self.start and self.end and epoch(self.end) < epoch(self.start):
            raise ValueError("end must not come before start")
        if self.cancelationReason and self.status not in ("cancelled", "noshow"):
            raise ValueError("cancelationReason needs the status cancelled or noshow")
        return self


def parse(shape: type[Shape], sent: Any) -> Shape:
    try:
        parsed = shape.model_validate_json(to_json(sent))  # strict mode reads dates only from JSON
    except ValidationError as error:
        raise invalid(explain(error)) from None
    if _has_a_blank(sent):
        raise invalid("FHIR allows no null, and no empty string, array or object.")
    return parsed


def _has_a_blank(value: Any) -> bool:
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value in (None, "", [], {}) or any(map(_has_a_blank, children))
