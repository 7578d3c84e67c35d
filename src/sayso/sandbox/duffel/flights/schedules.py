"""The timetable between any two airports. It is computed from the route, so every search sees the same one."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time
from random import Random
from zoneinfo import ZoneInfo

from sayso.sandbox.duffel.airports import HUBS, airports, km, serving
from sayso.sandbox.duffel.flights import scripted
from sayso.sandbox.duffel.flights.airlines import SERVICES, Service

# A search for a city flies from these, and leaves its smaller airports to those who name them.
MAIN_AIRPORTS = {*HUBS, "ARN", "CGK", "CNF", "CTS", "ESB", "EZE", "GIG", "KEF", "KIX", "LGW", "MXP", "NRT", "SVO"}

RANGE_KM = 14_000
SHORTEST_CONNECTING_LEG_KM = 300
LONGEST_DETOUR = 1.3
TAXI_MINUTES = 30
EASTBOUND_KM_PER_MINUTE = 14.5  # with the jet stream behind
WESTBOUND_KM_PER_MINUTE = 13.0
STOP_SECONDS = 50 * 60
NARROW_BODY_KM = 4500
ONWARD_SERIES = 2


@dataclass(frozen=True)
class Flight:
    number: str
    origin: str
    destination: str
    departs_at: int
    arrives_at: int
    stop: str | None = None  # where it lands on the way, keeping its number

    @property
    def is_wide_body(self) -> bool:
        return km(self.origin, self.destination) > NARROW_BODY_KM

    @property
    def is_onward(self) -> bool:
        """Say whether it is the second flight of a connection."""
        return int(self.number) // 1000 == ONWARD_SERIES

    def later_by(self, seconds: int) -> "Flight":
        return replace(self, departs_at=self.departs_at + seconds, arrives_at=self.arrives_at + seconds)


Journey = tuple[Flight, ...]


def timetable(origin: str, destination: str, day: date) -> dict[Service, Journey]:
    """The day's journeys between two airports or cities, earliest first."""
    return {
        service: _journey(service, _airport_for(origin, turn), _airport_for(destination, turn), day)
        for turn, service in enumerate(SERVICES)
    }


def flying_seconds(origin: str, destination: str) -> int:
    eastbound = (airports()[destination].point.lon - airports()[origin].point.lon) % 360 < 180
    minutes = km(origin, destination) / (EASTBOUND_KM_PER_MINUTE if eastbound else WESTBOUND_KM_PER_MINUTE)
    return 300 * round((TAXI_MINUTES + minutes) / 5)


def _airport_for(code: str, turn: int) -> str:
    choices = [airport for airport in serving(code) if airport in MAIN_AIRPORTS] or serving(code)
    return choices[turn % len(choices)]


def _journey(service: Service, origin: str, destination: str, day: date) -> Journey:
    route = f"{origin}-{destination}"
    leaves = time(service.hour, Random(f"{route} {service.hour}").randrange(0, 60, 5))
    departs_at = int(datetime.combine(day, leaves, ZoneInfo(airports()[origin].zone)).timestamp())
    direct = _flight(service, origin, destination, departs_at)
    hub = _hub(origin, destination, service)
    via_hub_km, direct_km = km(origin, hub) + km(hub, destination), km(origin, destination)

    must_connect = direct_km > RANGE_KM or route == scripted.CONNECTIONS
    if must_connect or (service.prefers_a_hub and via_hub_km <= direct_km * LONGEST_DETOUR):
        first = _flight(service, origin, hub, departs_at, series=1)
        return first, _flight(
            service, hub, destination, first.arrives_at + service.layover_minutes * 60, series=ONWARD_SERIES
        )
    if route == scripted.STOP_WITHIN_SEGMENT:
        seconds = flying_seconds(origin, hub) + STOP_SECONDS + flying_seconds(hub, destination)
        return (replace(direct, arrives_at=departs_at + seconds, stop=hub),)
    return (direct,)


def _flight(service: Service, origin: str, destination: str, departs_at: int, series: int = 0) -> Flight:
    # Each service and each leg of it has a range of its own, so no two flights on a route share a number.
    number = 1000 * series + 100 * (SERVICES.index(service) + 1) + Random(origin + destination).randrange(100)
    return Flight(f"{number:04}", origin, destination, departs_at, departs_at + flying_seconds(origin, destination))


def _hub(origin: str, destination: str, service: Service) -> str:
    def awkwardness(hub: str) -> tuple[bool, float]:
        legs = km(origin, hub), km(hub, destination)
        return not all(SHORTEST_CONNECTING_LEG_KM <= leg <= RANGE_KM for leg in legs), sum(legs)

    best, second_best, *_ = sorted(HUBS, key=awkwardness)
    return second_best if service.airline == "YY" else best
