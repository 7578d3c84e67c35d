"""A restaurant's one location, and when it has a table."""

from starlette.responses import JSONResponse, Response

from sayso.sandbox import hours, visits
from sayso.sandbox.calls import Call, Refusal, Strict
from sayso.sandbox.hours import MINUTE
from sayso.sandbox.visits import Place, Stage
from sayso.sandbox.wix import restaurants
from sayso.sandbox.wix.auth import enter
from sayso.sandbox.wix.restaurants import LARGEST_PARTY, NOTICE_MINUTES, SITTING_MINUTES, STEP_MINUTES, Restaurant
from sayso.sandbox.wix.shapes import LocationQuery, SlotSearch

TABLES_PER_SLOT = 2


def list_locations(call: Call) -> Response:
    restaurant = enter(call)
    call.query(Strict)
    paging = {"count": 1, "cursors": {}, "hasNext": False}
    return JSONResponse({"reservationLocations": [restaurants.location(restaurant)], "pagingMetadata": paging})


def read_location(call: Call) -> Response:
    restaurant = enter(call)
    check_location(restaurant, call.request.path_params["id"])
    check_location(restaurant, call.query(LocationQuery).reservationLocationId or restaurant.location_id)
    return JSONResponse({"reservationLocation": restaurants.location(restaurant)})


def time_slots(call: Call) -> Response:
    restaurant = enter(call)
    asked = call.json(SlotSearch)
    check_location(restaurant, asked.reservationLocationId)
    step = STEP_MINUTES * MINUTE
    middle = hours.epoch(asked.date) // step * step
    slots = [
        {
            "startDate": hours.in_utc(start, "milliseconds"),
            "duration": asked.duration or SITTING_MINUTES,
            "status": status(call, restaurant, start, asked.partySize),
            "manualApproval": restaurant.approves_by_hand,
        }
        for start in (middle + n * step for n in range(-asked.slotsBefore, asked.slotsAfter + 1))
    ]
    return JSONResponse({"timeSlots": slots})


def check_location(restaurant: Restaurant, location_id: str) -> None:
    if location_id != restaurant.location_id:
        raise Refusal(404, "NOT_FOUND", "This site has no such reservation location.")


def status(call: Call, restaurant: Restaurant, start: float, party_size: int) -> str:
    if not restaurant.hours.has_start(start):
        return "NON_WORKING_HOURS"
    stages = [visit.stage for visit in visits.occupying(call, place(restaurant, start))]
    full = (
        len(stages) >= TABLES_PER_SLOT
        or Stage.SNATCHED in stages
        or hours.taken_by_others(call, restaurant.name, start)
    )
    too_soon = start < call.now + NOTICE_MINUTES * MINUTE
    return "UNAVAILABLE" if full or too_soon or party_size > LARGEST_PARTY else "AVAILABLE"


def place(restaurant: Restaurant, start: float) -> Place:
    """Each slot has tables of its own, so a sitting does not block the next slot."""
    return Place(restaurant.location_id, start, start + STEP_MINUTES * MINUTE)
