"""For the providers of rides."""

from datetime import timedelta

from sayso.domains.ride import TIME
from sayso.kit import Term, Values
from sayso.providers.shared.offers import stated


def ride_facts(
    values: Values, *, wait: timedelta | None, journey: timedelta | None, seats: int | None
) -> tuple[Term, ...]:
    """Give what a list of cars compares. How far off a car is now says nothing about a ride for later."""
    away = f"{minutes(wait)} away" if wait else "Wait unknown"
    facts = {
        "Wait": None if values[TIME].at else away,
        "Journey": f"{minutes(journey)} ride" if journey else "Journey time unknown",
        "Seats": {None: "Seats unknown", 1: "1 seat"}.get(seats, f"{seats} seats"),
    }
    return stated(facts)


def minutes(length: timedelta) -> str:
    return f"{max(round(length / timedelta(minutes=1)), 1)} min"
