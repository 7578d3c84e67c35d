"""For the providers of rides."""

from datetime import timedelta

from sayso.domains.ride import TIME
from sayso.kit import Failure, Offer, Offers, Refusal, Term, Values
from sayso.providers.shared.offers import stated


def ride_facts(
    values: Values, *, wait: timedelta | None, journey: timedelta | None, seats: int | None
) -> tuple[Term, ...]:
    """Give what a list of cars compares. How far off a car is now says nothing about a ride for later."""
    away = f"{_minutes(wait)} away" if wait else "Wait unknown"
    facts = {
        "Wait": None if values[TIME].at else away,
        "Journey": f"{_minutes(journey)} ride" if journey else "Journey time unknown",
        "Seats": {None: "Seats unknown", 1: "1 seat"}.get(seats, f"{seats} seats"),
    }
    return stated(facts)


def ride_notes(*, wait: timedelta | None, journey: timedelta | None, seats: int | None) -> tuple[Term, ...]:
    """Give the same for a card's small print."""
    notes = {
        "Car is": wait and f"about {_minutes(wait)} away",
        "Journey": journey and f"about {_minutes(journey)}",
        "Seats": seats,
    }
    return stated(notes)


def same_product(fresh: Offers, offer: Offer) -> Offer:
    """Find an offer's product among fresh estimates, or refuse."""
    for it in fresh.items:
        if it.key == offer.key:
            return it
    raise Refusal(Failure.UNAVAILABLE, f"it no longer has {offer.title} for this trip")


def _minutes(length: timedelta) -> str:
    return f"{max(round(length / timedelta(minutes=1)), 1)} min"
