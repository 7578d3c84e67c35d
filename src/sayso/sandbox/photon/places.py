"""What a search finds, and where on the map a made-up place goes."""

from dataclasses import dataclass, replace
from hashlib import sha256
from math import cos, radians

from sayso.sandbox.geo import Point, along, km_between
from sayso.sandbox.photon.atlas import METROPOLISES, NEW_YORK, City, Landmark

METRO_KM = 80
GRID_DEGREES = 0.25
SPREAD_DEGREES = 0.025  # nearly 3 km each way
MANHATTAN_SPINE = Point(40.715, -74.003), Point(40.764, -73.976)
MANHATTAN_HALF_WIDTH_DEGREES = 0.007


@dataclass(frozen=True)
class Place:
    type: str
    tag: str
    city: City
    point: Point
    name: str | None = None
    street: str | None = None
    housenumber: str | None = None


def of_landmark(landmark: Landmark) -> Place:
    return Place("house", landmark.tag, landmark.city, landmark.point, name=landmark.names[0])


def city_around(bias: Point | None) -> City:
    """Snap a bias to a city or a coarse grid, so that an address stays put as the bias shifts."""
    if bias is None:
        return NEW_YORK
    nearest = min(METROPOLISES, key=lambda city: km_between(city.point, bias))
    if km_between(nearest.point, bias) <= METRO_KM:
        return nearest
    cell = Point(*(round(degrees / GRID_DEGREES) * GRID_DEGREES for degrees in bias))
    return replace(nearest, names=("Sampleton",), state="Sample State", postcode="00000", point=cell)


def somewhere_in(city: City, name: str) -> Point:
    """A point that depends only on the city and the name."""
    up, across = (part / 2**16 for part in divmod(digest(name), 2**16))
    if city is NEW_YORK:  # a square around its centre would be half river
        spine = along(*MANHATTAN_SPINE, up)
        return Point(spine.lat, round(spine.lon + (2 * across - 1) * MANHATTAN_HALF_WIDTH_DEGREES, 6))
    lat = city.point.lat + (2 * up - 1) * SPREAD_DEGREES
    lon = city.point.lon + (2 * across - 1) * SPREAD_DEGREES / max(cos(radians(lat)), 0.1)
    return Point(round(max(-90, min(lat, 90)), 6), round((lon + 180) % 360 - 180, 6))


def digest(text: str) -> int:
    """32 bits that, unlike `hash`, are the same in every process."""
    return int.from_bytes(sha256(text.encode()).digest()[:4])
