"""The clinics, all invented, and the resources of theirs that never change."""

from dataclasses import dataclass

from sayso.sandbox import visits
from sayso.sandbox.calls import Call, Refusal
from sayso.sandbox.documents import Json
from sayso.sandbox.hours import NEW_YORK, Hours

TOKEN = "sandbox-token"
SLOT_MINUTES = 30
HOURS = Hours(NEW_YORK, 5, ((9, 12), (13, 17)), SLOT_MINUTES)
SERVICE_SYSTEM = "https://sandbox.example/service-type"


@dataclass(frozen=True)
class Diary:
    """One practitioner's schedule. Both resources have this id."""

    id: str
    given: str
    family: str
    service: str

    @property
    def service_type(self) -> list[Json]:
        return [
            {"coding": [{"system": SERVICE_SYSTEM, "code": self.id, "display": self.service}], "text": self.service}
        ]

    @property
    def actor(self) -> Json:
        return {"reference": f"Practitioner/{self.id}", "display": f"Dr. {self.given} {self.family}"}


@dataclass(frozen=True)
class Clinic:
    id: str
    name: str
    street: str
    phone: str
    diaries: tuple[Diary, ...]
    owns_slots: bool = False


CLINICS = {
    clinic.id: clinic
    for clinic in (
        Clinic(
            "dental",
            "Make-Believe Dental",
            "210 Fable Avenue",
            "+12125550121",
            (Diary("checkup", "Mona", "Mockley", "Dental check-up"), Diary("cleaning", "Theo", "Tester", "Cleaning")),
        ),
        Clinic(
            "doctor",
            "Storybook Family Medicine",
            "35 Notional Street",
            "+12125550122",
            (Diary("visit", "Ida", "Instance", "Office visit"), Diary("physical", "Sol", "Standin", "Annual physical")),
            owns_slots=True,
        ),
        Clinic(
            "eyes",
            "Mirage Eye Care",
            "9 Fancy Lane",
            "+12125550123",
            (Diary("eye-exam", "Iris", "Invented", "Eye exam"),),
        ),
    )
}


def named(call: Call) -> Clinic:
    if clinic := CLINICS.get(call.request.path_params["clinic"]):
        return clinic
    raise Refusal(404, "not-found", "There is no such clinic.")


def enter(call: Call) -> Clinic:
    """The clinic in the path, with its book brought up to date."""
    if call.request.headers.get("authorization") != f"Bearer {TOKEN}":
        raise Refusal(401, "login", "The bearer token is missing or unknown.")
    visits.catch_up(call)
    return named(call)


def fixtures(clinic: Clinic, kind: str) -> list[Json]:
    here = {"reference": "Location/main", "display": clinic.name}
    by_kind: dict[str, list[Json]] = {
        "Location": [
            {
                "id": "main",
                "status": "active",
                "name": clinic.name,
                "telecom": [{"system": "phone", "value": clinic.phone}],
                "address": {"line": [clinic.street], "city": "New York", "state": "NY", "country": "US"},
            }
        ],
        "Practitioner": [
            {"id": it.id, "active": True, "name": [{"prefix": ["Dr."], "given": [it.given], "family": it.family}]}
            for it in clinic.diaries
        ],
        "Schedule": [
            {"id": it.id, "active": True, "serviceType": it.service_type, "actor": [it.actor, here]}
            for it in clinic.diaries
        ],
    }
    return [{"resourceType": kind, "meta": {"versionId": "1"}, **it} for it in by_kind.get(kind, [])]
