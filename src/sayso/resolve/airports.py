"""Airports by code, name or nearness, from OpenTravelData."""

from sayso.resolve.airport_places import by_any_code, by_code, near, serving
from sayso.resolve.airport_search import Found, by_city, by_name, cities_spelt_like, find, is_served, load

__all__ = [
    "Found",
    "by_any_code",
    "by_city",
    "by_code",
    "by_name",
    "cities_spelt_like",
    "find",
    "is_served",
    "load",
    "near",
    "serving",
]
