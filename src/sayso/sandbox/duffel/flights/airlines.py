"""Three airlines that do not exist, their fares, and the services each flies daily on every route."""

from dataclasses import dataclass

CHANGE_PENALTY_CENTS = 2500
CHANGE_TOTAL_CENTS = 12_500  # the penalty and a fare difference


@dataclass(frozen=True)
class Fare:
    brand: str
    price_factor: float
    checked_bags: int | None  # None when no baggage is listed at all
    refundable: bool | None  # None when the airline does not say
    refund_penalty_cents: int = 0
    states_change_terms: bool = True
    free_seats: bool = False


@dataclass(frozen=True)
class Airline:
    code: str
    name: str
    price_factor: float
    fares: tuple[Fare, ...]
    wants_passports: bool = False
    loyalty_programmes: tuple[str, ...] = ()
    sells_bags_by_leg: bool = False
    partner: tuple[str, str] | None = None  # the code and name of whoever flies its onward flights from a hub


@dataclass(frozen=True)
class Service:
    airline: str
    hour: int  # it leaves at some point in this local hour
    layover_minutes: int
    prefers_a_hub: bool = False


BASIC = Fare("Basic", 1.0, checked_bags=0, refundable=False)
STANDARD = Fare("Standard", 1.25, checked_bags=1, refundable=True, refund_penalty_cents=7500)
FLEX = Fare("Flex", 1.7, checked_bags=1, refundable=True, free_seats=True)
VAGUE_BASIC = Fare("Basic", 1.0, checked_bags=0, refundable=False, states_change_terms=False)
VAGUE_STANDARD = Fare("Standard", 1.25, checked_bags=1, refundable=None)

AIRLINES = {
    "ZZ": Airline("ZZ", "Duffel Airways", 1.0, (BASIC, STANDARD, FLEX), loyalty_programmes=("ZZ", "AA", "BA")),
    "XX": Airline("XX", "Paper Kite Air", 0.95, (VAGUE_BASIC, VAGUE_STANDARD), sells_bags_by_leg=True),
    "YY": Airline(
        "YY",
        "Flying Carpet Airlines",
        1.25,
        (STANDARD, FLEX),
        wants_passports=True,
        loyalty_programmes=("YY", "ZZ"),
        partner=("Y0", "Doormat Regional"),
    ),
}

SERVICES = (
    Service("XX", 6, layover_minutes=80, prefers_a_hub=True),
    Service("ZZ", 8, layover_minutes=95),
    Service("XX", 10, layover_minutes=150),
    Service("YY", 13, layover_minutes=310, prefers_a_hub=True),
    Service("YY", 16, layover_minutes=110),
    Service("ZZ", 18, layover_minutes=125),
    Service("XX", 21, layover_minutes=200),
)
