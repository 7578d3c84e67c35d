"""The ride types on offer, their list prices and their cancellation terms."""

from dataclasses import dataclass
from decimal import Decimal

from sayso.sandbox.calls import Refusal

BASE_CENTS = 1000
CENTS_PER_MILE = 410
SPREAD = 0.08  # how far a range reaches on each side of the price
CANCELLATION_FEE_CENTS = 500
GRACE_SECONDS = 120
IMAGE_URL = "https://images.sandbox.example/blank.png"


@dataclass(frozen=True)
class Product:
    id: str
    name: str
    seats: int
    premium: float
    wait_seconds: int
    make: str
    model: str

    def list_price_cents(self, miles: float) -> int:
        return round((BASE_CENTS + CENTS_PER_MILE * miles) * self.premium)


PRODUCTS = {
    product.id: product
    for product in (
        Product("lyft", "Lyft", 4, 1.0, 300, "Hyundai", "Sonata"),
        Product("lyft_plus", "Lyft Plus", 6, 1.5, 480, "Kia", "Carnival"),
        Product("lyft_premier", "Lyft Premier", 4, 1.7, 360, "Lexus", "ES"),
        Product("lyft_lux", "Lyft Lux", 4, 2.0, 420, "Lincoln", "Aviator"),
        Product("lyft_luxsuv", "Lyft Lux SUV", 6, 2.6, 600, "Lincoln", "Navigator"),
    )
}


def named(ride_type: str) -> Product:
    if ride_type not in PRODUCTS:
        raise Refusal(400, "ridetype_unavailable_in_region", "That ride type is not offered here.")
    return PRODUCTS[ride_type]


def matching(ride_type: str | None) -> list[Product]:
    return [named(ride_type)] if ride_type else list(PRODUCTS.values())


def range_cents(price_cents: int) -> tuple[int, int]:
    return round(price_cents * (1 - SPREAD)), round(price_cents * (1 + SPREAD))


def primetime_percentage(surge: float) -> str:
    return f"{max(surge - 1, 0):.0%}"


def dollars(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)
