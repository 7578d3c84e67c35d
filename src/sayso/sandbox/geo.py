"""Distances on the globe, and the drive they imply."""

from math import asin, cos, radians, sin, sqrt
from typing import NamedTuple

EARTH_RADIUS_KM = 6371.0
KM_PER_MILE = 1.609344
DETOUR = 1.3  # roads are longer than the straight line
CITY_MILES = 20  # beyond this, a drive is on the open road


class Point(NamedTuple):
    lat: float
    lon: float


def km_between(a: Point, b: Point) -> float:
    north, east = radians(b.lat - a.lat), radians(b.lon - a.lon)
    haversine = sin(north / 2) ** 2 + cos(radians(a.lat)) * cos(radians(b.lat)) * sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * asin(min(1, sqrt(haversine)))


def along(a: Point, b: Point, fraction: float) -> Point:
    return Point(round(a.lat + (b.lat - a.lat) * fraction, 6), round(a.lon + (b.lon - a.lon) * fraction, 6))


def road_miles(a: Point, b: Point) -> float:
    return round(km_between(a, b) * DETOUR / KM_PER_MILE, 2)


def drive_seconds(miles: float) -> int:
    return 60 * round(5 + 2.6 * min(miles, CITY_MILES) + 1.1 * max(miles - CITY_MILES, 0))
