"""The cars on offer, their list prices and their cancellation terms."""

from dataclasses import dataclass
from decimal import Decimal

BASE_CENTS = 850
CENTS_PER_MILE = 355
BOOKING_FEE_CENTS = 275  # the part of every fare that is itemised

CANCELLATION_FEE_CENTS = 500
GRACE_SECONDS = 120
RESERVE_AHEAD_MINUTES = 120
RESERVE_FREE_UNTIL_MINUTES = 60


@dataclass(frozen=True)
class Product:
    id: str
    name: str
    description: str
    seats: int
    premium: float
    wait_minutes: int
    make: str
    model: str

    def list_price_cents(self, miles: float) -> int:
        return round((BASE_CENTS + CENTS_PER_MILE * miles) * self.premium)


_ID = "5a4db0c5-0000-4000-8000-00000000000"
PRODUCTS = {
    product.id: product
    for product in (
        Product(f"{_ID}1", "UberX", "Everyday rides", 4, 1.0, 4, "Toyota", "Camry"),
        Product(f"{_ID}2", "Comfort", "Newer cars with more legroom", 4, 1.25, 5, "Honda", "Accord"),
        Product(f"{_ID}3", "UberXL", "Rides for groups of up to six", 6, 1.5, 7, "Honda", "Odyssey"),
        Product(f"{_ID}4", "Black", "Premium cars with professional drivers", 4, 2.0, 6, "Cadillac", "XT6"),
        Product(f"{_ID}5", "WAV", "Wheelchair-accessible vehicles", 4, 1.06, 9, "Toyota", "Sienna"),
    )
}


def dollars(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def display(cents: int) -> str:
    return f"${dollars(cents)}"
