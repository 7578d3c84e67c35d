"""The sellers, both invented."""

from dataclasses import dataclass

from sayso.sandbox.hours import DAY, HOUR, NEW_YORK, Hours

CATALOG_VERSION = 1_700_000_000_000
LEAD_SECONDS = HOUR
CANCELLATION_WINDOW_SECONDS = DAY


@dataclass(frozen=True)
class Service:
    id: str
    name: str
    minutes: int
    price_minor: int | None  # None: priced on the day


@dataclass(frozen=True)
class Seller:
    id: str
    token: str
    name: str
    street: str
    postal_code: str
    phone: str
    hours: Hours
    team: dict[str, str]
    services: tuple[Service, ...]
    accepts_at_once: bool
    location_type: str
    cancellation_fee_minor: int | None

    @property
    def location_id(self) -> str:
        return f"L_{self.id}"


SALON = Seller(
    id="SALON",
    token="sandbox-salon-token",
    name="Fable & Fringe",
    street="48 Pretend Place",
    postal_code="10011",
    phone="+1 212-555-0131",
    hours=Hours(NEW_YORK, 6, ((9, 19),), 30),
    team={"TM_ROBIN": "Robin Sample", "TM_KIT": "Kit Example"},
    services=(
        Service("SV_HAIRCUT", "Haircut", 30, 5500),
        Service("SV_BEARD", "Beard trim", 30, 2500),
        Service("SV_BLOWOUT", "Blowout", 60, 6500),
        Service("SV_COLOR", "Hair color", 90, 14000),
    ),
    accepts_at_once=True,
    location_type="BUSINESS_LOCATION",
    cancellation_fee_minor=2500,
)
PLUMBER = Seller(
    id="PLUMBER",
    token="sandbox-plumber-token",
    name="Pipe Dream Plumbing",
    street="7 Figment Street",
    postal_code="10019",
    phone="+1 212-555-0132",
    hours=Hours(NEW_YORK, 6, ((8, 17),), 60),
    team={"TM_LOU": "Lou Placeholder"},
    services=(Service("SV_LEAK", "Leak repair", 60, None), Service("SV_DRAIN", "Drain clearing", 60, None)),
    accepts_at_once=False,
    location_type="CUSTOMER_LOCATION",
    cancellation_fee_minor=None,
)
BY_TOKEN = {seller.token: seller for seller in (SALON, PLUMBER)}
