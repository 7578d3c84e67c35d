"""Free slots, as offers."""

from sayso.domains.appointment import CLINIC, SPECIALTY, WHEN
from sayso.domains.nearby import NEAR
from sayso.kit import Failure, Offer, Offers, ProviderError, Refusal, Term, ask_each, matching
from sayso.providers.fhir import api
from sayso.providers.fhir.api import Resource, Server, StatusRefusal
from sayso.providers.fhir.clinics import Clinic, FhirCall
from sayso.providers.fhir.shortlist import shortlist
from sayso.providers.shared.offers import stated
from sayso.providers.shared.visits import in_utc, is_invented

_MOST_CLINICS = 5
_MOST_SCHEDULES = 20
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)


def gone() -> Refusal:
    return Refusal(Failure.EXPIRED, "it no longer has that time free")


async def search(call: FhirCall) -> Offers:
    values, window = call.values, call.values[WHEN]
    clinics = matching(
        call.account.clinics, name=values.get(CLINIC), kind=values[SPECIALTY], near=values.get(NEAR), zone=window.zone
    )[:_MOST_CLINICS]
    answers = await ask_each(clinics, lambda clinic: _free_at(call, Server(call.http, clinic)))
    if not (offers := [offer for answer in answers.found for offer in answer.items]):
        raise answers.none_free(f"nothing is free then at {' or '.join(clinic.name for clinic in clinics)}")
    unreadable = sum(answer.unreadable for answer in answers.found if answer.items)
    listed = shortlist(offers, window)
    return Offers(items=listed, unreadable=unreadable, unreached=answers.unreached, details=tuple(offers))


async def quote(call: FhirCall, offer: Offer) -> Offer:
    server = Server.of(call, offer.seller)
    slot = await read_free(call, server, offer)
    schedule = await _schedule(server, _schedule_id(slot))
    if schedule.get("active") is False:
        raise gone()
    return _offer(call, server.clinic, slot, schedule)


async def read_free(call: FhirCall, server: Server, offer: Offer) -> Resource:
    """The offer's slot, if it is still free and at the same time."""
    try:
        slot = await server.read("Slot", str(offer.private["slot"]))
    except StatusRefusal as refusal:
        raise (gone() if refusal.status in (404, 410) else refusal) from None
    if not _is_bookable(call, server.clinic, slot) or _key(server.clinic, slot) != offer.key:
        raise gone()
    return slot


async def _free_at(call: FhirCall, server: Server) -> Offers:
    window, clinic = call.values[WHEN], server.clinic
    criteria = [("start", f"ge{in_utc(max(window.start, call.now))}"), ("start", f"lt{in_utc(window.end)}")]
    if clinic.schedules:
        criteria.append(("schedule", ",".join(f"Schedule/{key}" for key in clinic.schedules)))
    found = await server.search("Slot", ("status", "free"), *criteria, ("_sort", "start"))
    offers: dict[str, Offer] = {}
    schedules: dict[str, Resource] = {}
    unreadable = 0
    for slot in found.resources:
        try:
            if not (_is_bookable(call, clinic, slot) and window.holds(api.instant(slot["start"]))):
                continue
            if (key := _schedule_id(slot)) not in schedules and len(schedules) < _MOST_SCHEDULES:
                schedules[key] = await _schedule(server, key)
            if key in schedules and schedules[key].get("active") is not False:
                offers[slot["id"]] = _offer(call, clinic, slot, schedules[key])
        except _MALFORMED:
            unreadable += 1
    if unreadable > len(offers):
        raise ProviderError(Failure.UNREADABLE, "most of its answer could not be read")
    if not (offers or found.whole):
        raise ProviderError(Failure.UNREADABLE, "its list is too long, so try fewer days")
    return Offers(items=tuple(offers.values()), unreadable=unreadable)


async def _schedule(server: Server, key: str) -> Resource:
    """Read apart, since not every server honours `_include`. A slot can be booked without it."""
    try:
        return await server.read("Schedule", key)
    except StatusRefusal as refusal:
        if refusal.status not in (403, 404):
            raise
    return {}


def _schedule_id(slot: Resource) -> str:
    if key := api.id_in(slot["schedule"]["reference"], "Schedule"):
        return key
    raise ValueError("a slot needs a schedule")


def _is_bookable(call: FhirCall, clinic: Clinic, slot: Resource) -> bool:
    allowed = not clinic.schedules or _schedule_id(slot) in clinic.schedules
    return allowed and slot["status"] == "free" and api.instant(slot["start"]) > call.now


def _key(clinic: Clinic, slot: Resource) -> str:
    """With the times, since a slot can be moved and keep its id."""
    return " ".join((clinic.name, slot["id"], *(in_utc(api.instant(slot[edge])) for edge in ("start", "end"))))


def _offer(call: FhirCall, clinic: Clinic, slot: Resource, schedule: Resource) -> Offer:
    start, invented = api.instant(slot["start"]), is_invented(call)
    length = api.instant(slot["end"]) - start
    services = slot.get("serviceType") or schedule.get("serviceType") or ()
    title = next(filter(None, map(api.words_of, services)), "Appointment")
    practitioners = api.practitioners(schedule.get("actor", []))
    names = api.names_of(practitioners)
    terms = {"With": names, "Length": f"{length.total_seconds() / 60:.0f} min"}
    return Offer(
        key=_key(clinic, slot),
        title=title,
        seller=clinic.name,
        where=clinic.place(invented=invented),
        phone=clinic.phone,
        price=None,
        terms=stated(terms),
        facts=(
            Term(label="Visit", text=title),
            Term(label="With", text=f"With {names}" if names else "Practitioner not named"),
        ),
        itinerary=(clinic.visit(start, length, invented=invented),),
        private={"slot": slot["id"], "practitioners": [*practitioners]},
    )


async def probe(call: FhirCall) -> None:
    for clinic in call.account.clinics:
        await Server(call.http, clinic).search("Schedule", ("active", "true"))
