"""Whose record a booking goes on. The token sees every patient, so keeping people apart falls to us.

A name and a birth date are easy to know, and can be shared, so the phone has to agree too. In any doubt a new record
is made: a clinic can merge two, but cannot so easily part one. No record is ever changed, and the user hears the same
whichever it was.
"""

import re

from sayso.domains.appointment import CONTACT, PATIENT, is_for_a_child
from sayso.kit import Failure, Person, ProviderError, Refusal, Values
from sayso.providers.fhir import api
from sayso.providers.fhir.api import Resource, Server

_GUARDIAN = {"system": "http://terminology.hl7.org/CodeSystem/v3-RoleCode", "code": "GUARD"}
_FEWEST_NATIONAL_DIGITS = 9


async def find_or_create(server: Server, values: Values, key: str) -> str:
    """The id of the patient's record."""
    if known := await _find(server, values):
        return known
    try:
        return str((await server.create(_record(values, key, sparse=server.clinic.sparse), key))["id"])
    except Refusal as refusal:
        failure = Failure.INVALID if refusal.failure is Failure.EXPIRED else refusal.failure
        words = "it would not register the patient"
        raise Refusal(failure, words, detail=f"{words} ({refusal})") from None
    except ProviderError:
        if made := await _find(server, values):
            return made
        raise


async def _find(server: Server, values: Values) -> str | None:
    patient = values[PATIENT]
    family = re.sub(r"([\\,$|])", r"\\\1", patient.family_name or "")
    found = await server.search("Patient", ("family", family), ("birthdate", str(patient.born_on)))
    matches = [record for record in found.resources if _is_theirs(record, values)]
    if len(matches) != 1 or not found.whole:
        # Only the one that we made for want of a clear match, so that each booking does not add another.
        matches = [record for record in matches if api.keys_on(record)]
    return min((str(record["id"]) for record in matches), default=None)


def _is_theirs(record: Resource, values: Values) -> bool:
    patient, phone = values[PATIENT], values[CONTACT].phone or ""
    # An adult's contacts are whom to ring in an emergency, and do not speak for them.
    reachable = [record, *(record.get("contact", ()) if is_for_a_child(values) else ())]
    numbers = (way.get("value", "") for it in reachable for way in it.get("telecom", ()) if way.get("use") != "old")
    return (
        record.get("active") is not False
        and record.get("birthDate") == str(patient.born_on)
        and any(_is_name_of(name, patient) for name in record.get("name", ()))
        and any(_is_same_phone(number, phone) for number in numbers)
    )


def _is_name_of(name: Resource, person: Person) -> bool:
    held = (next(iter(name.get("given", ())), ""), name.get("family", ""))
    wanted = (person.given_name or "", person.family_name or "")
    return [part.casefold() for part in held] == [part.casefold() for part in wanted]


def _is_same_phone(held: str, e164: str) -> bool:
    """Clinics often leave out the country code."""
    digits = re.sub(r"\D", "", held)
    if held.lstrip().startswith("+"):
        return f"+{digits}" == e164
    national = digits.lstrip("0")
    return len(national) >= _FEWEST_NATIONAL_DIGITS and e164.endswith(national)


def _record(values: Values, key: str, *, sparse: bool) -> Resource:
    patient, contact = values[PATIENT], values[CONTACT]
    telecom = [{"system": "phone", "value": contact.phone}]
    record: Resource = {
        "resourceType": "Patient",
        "identifier": [api.identifier(key)],
        "name": [_name(patient)],
        "birthDate": str(patient.born_on),
        "telecom": telecom,
    }
    if is_for_a_child(values) and not sparse:
        record["contact"] = [{"relationship": [{"coding": [_GUARDIAN]}], "name": _name(contact), "telecom": telecom}]
    return record


def _name(person: Person) -> Resource:
    return {"given": [person.given_name], "family": person.family_name}
