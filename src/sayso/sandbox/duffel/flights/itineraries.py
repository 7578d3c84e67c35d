"""Which journeys can be flown one after another, for the legs that somebody asks for."""

from collections.abc import Iterator, Sequence

from sayso.sandbox.duffel.airports import airports, serving
from sayso.sandbox.duffel.errors import refuse
from sayso.sandbox.duffel.flights.airlines import SERVICES, Service
from sayso.sandbox.duffel.flights.schedules import Journey, timetable
from sayso.sandbox.duffel.flights.shapes import Leg, SearchLeg, Window

NOTICE_SECONDS = 45 * 60  # longer than an offer lives, so that no live offer is for a flight that has left
TURNAROUND_SECONDS = 3600
MAX_DAYS_AHEAD = 730


def check_legs(legs: Sequence[Leg], now: float, pointer: str) -> None:
    for index, leg in enumerate(legs):
        here = f"{pointer}/{index}"
        for end, code in (("origin", leg.origin), ("destination", leg.destination)):
            if not serving(code):
                raise refuse("validation_inclusion", f"{code} is not an airport or a city.", f"{here}/{end}")
        if set(serving(leg.origin)) & set(serving(leg.destination)):
            raise refuse("validation_format", "The destination must differ from the origin.", f"{here}/destination")
        today = airports()[serving(leg.origin)[0]].local(now).date()
        if not 0 <= (leg.departure_date - today).days <= MAX_DAYS_AHEAD:
            raise refuse("validation_format", "The date must be within the next two years.", f"{here}/departure_date")
        if index and leg.departure_date < legs[index - 1].departure_date:
            raise refuse("validation_format", "Slices must be in date order.", f"{here}/departure_date")


def itineraries(legs: Sequence[Leg], now: float, max_connections: int) -> Iterator[tuple[Service, list[Journey]]]:
    """At most one itinerary for each service that flies the first leg, all of it on that service's airline."""
    first, *later = (_suitable(leg, max_connections) for leg in legs)
    for service, outbound in first.items():
        if outbound[0].departs_at < now + NOTICE_SECONDS:
            continue
        journeys = [outbound]
        for choices in later:
            if onward := _onward(service, choices, journeys[-1][-1].arrives_at + TURNAROUND_SECONDS):
                journeys.append(onward)
        if len(journeys) == len(legs):
            yield service, journeys


def _onward(service: Service, choices: dict[Service, Journey], ready_at: int) -> Journey | None:
    preferred = (service, *(other for other in SERVICES if other.airline == service.airline))
    journeys = (choices[option] for option in preferred if option in choices)
    return next((journey for journey in journeys if journey[0].departs_at >= ready_at), None)


def _suitable(leg: Leg, max_connections: int) -> dict[Service, Journey]:
    return {
        service: journey
        for service, journey in timetable(leg.origin, leg.destination, leg.departure_date).items()
        if len(journey) <= max_connections + 1 and (not isinstance(leg, SearchLeg) or _is_timely(leg, journey))
    }


def _is_timely(leg: SearchLeg, journey: Journey) -> bool:
    def within(window: Window | None, airport: str, at: int) -> bool:
        return window is None or window.earliest <= f"{airports()[airport].local(at):%H:%M}" <= window.latest

    first, last = journey[0], journey[-1]
    return within(leg.departure_time, first.origin, first.departs_at) and within(
        leg.arrival_time, last.destination, last.arrives_at
    )
