"""When a team member is free for a service."""

from starlette.responses import JSONResponse, Response

from sayso.sandbox import hours, visits
from sayso.sandbox.calls import Call
from sayso.sandbox.documents import Json
from sayso.sandbox.hours import DAY, MINUTE
from sayso.sandbox.square.auth import enter
from sayso.sandbox.square.errors import BadField
from sayso.sandbox.square.sellers import CATALOG_VERSION, LEAD_SECONDS, Seller, Service
from sayso.sandbox.square.shapes import AvailabilitySearch
from sayso.sandbox.visits import Place


def search(call: Call) -> Response:
    seller, asked = enter(call), call.json(AvailabilitySearch).query.filter
    check_location(seller, asked.location_id)
    since, until = hours.epoch(asked.start_at_range.start_at), hours.epoch(asked.start_at_range.end_at)
    if not DAY <= until - since <= 32 * DAY:
        raise BadField("start_at_range", "The range must span from 24 hours to 32 days.", "INVALID_TIME_RANGE")
    (wanted,) = asked.segment_filters
    service = service_named(seller, wanted.service_variation_id)
    team = [it for it in seller.team if not wanted.team_member_id_filter or it in wanted.team_member_id_filter.any]

    found = []
    for start in seller.hours.starts(since, until):
        if member := next((it for it in team if is_free(call, seller, place(it, service, start))), None):
            slot = {"start_at": hours.in_utc(start), "location_id": seller.location_id}
            found.append({**slot, "appointment_segments": [segment(member, service)]})
    return JSONResponse({"availabilities": found})


def check_location(seller: Seller, location_id: str) -> None:
    if location_id != seller.location_id:
        raise BadField("location_id", "This seller has no such location.", "NOT_FOUND", 404)


def service_named(seller: Seller, variation_id: str) -> Service:
    for service in seller.services:
        if service.id == variation_id:
            return service
    raise BadField("service_variation_id", "This seller has no such service.")


def place(member: str, service: Service, start: float) -> Place:
    return Place(member, start, start + service.minutes * MINUTE)


def is_free(call: Call, seller: Seller, wanted: Place) -> bool:
    steps = list(seller.hours.starts(wanted.starts_at, wanted.ends_at))
    is_open = len(steps) * seller.hours.step_minutes * MINUTE == wanted.ends_at - wanted.starts_at
    return (
        is_open
        and steps[0] == wanted.starts_at >= call.now + LEAD_SECONDS
        and not any(hours.taken_by_others(call, wanted.resource, step) for step in steps)
        and not visits.occupying(call, wanted)
    )


def segment(member: str, service: Service) -> Json:
    return {
        "duration_minutes": service.minutes,
        "team_member_id": member,
        "service_variation_id": service.id,
        "service_variation_version": CATALOG_VERSION,
    }
