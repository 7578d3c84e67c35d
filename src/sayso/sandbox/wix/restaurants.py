"""The restaurants, all invented, and how each describes its rules."""

from dataclasses import dataclass
from decimal import Decimal
from zoneinfo import ZoneInfo

from sayso.sandbox.documents import Json
from sayso.sandbox.hours import NEW_YORK, Hours

STEP_MINUTES = 30
SITTING_MINUTES = 90
NOTICE_MINUTES = 30
LARGEST_PARTY = 8
FREE_CANCELLATION_HOURS = 24


@dataclass(frozen=True)
class Restaurant:
    number: int
    name: str
    zone: ZoneInfo = NEW_YORK
    approves_by_hand: bool = False
    needs_last_name_and_email: bool = False
    fee_per_guest: Decimal | None = None
    prepayment_per_guest: Decimal | None = None
    own_fields: tuple[tuple[str, bool], ...] = (("Special requests", False),)
    """The name of each, and whether it is required."""

    @property
    def field_definitions(self) -> list[Json]:
        fields = enumerate(self.own_fields, start=1)
        return [{"id": f"dddddddd-0000-4000-8000-{n:012}", "name": name, "required": it} for n, (name, it) in fields]

    @property
    def instance_id(self) -> str:
        return f"aaaaaaaa-0000-4000-8000-{self.number:012}"

    @property
    def location_id(self) -> str:
        return f"bbbbbbbb-0000-4000-8000-{self.number:012}"

    @property
    def hours(self) -> Hours:
        return Hours(self.zone, 7, ((12, 14), (17, 22)), STEP_MINUTES)


RESTAURANTS = {
    restaurant.instance_id: restaurant
    for restaurant in (
        Restaurant(1, "Trattoria Finta", fee_per_guest=Decimal("15.00")),
        Restaurant(2, "Maison Imaginaire", approves_by_hand=True, needs_last_name_and_email=True, own_fields=()),
        Restaurant(3, "Sushi Maboroshi", prepayment_per_guest=Decimal("95.00")),
        Restaurant(4, "The Paper Pheasant", ZoneInfo("Europe/London")),
        Restaurant(5, "Tall Tale Grill", ZoneInfo("America/Chicago")),
    )
}


def location(restaurant: Restaurant) -> Json:
    configuration: Json = {
        "onlineReservations": {
            "onlineReservationsEnabled": True,
            "partySize": {"min": 1, "max": LARGEST_PARTY},
            "minimumReservationNotice": {"number": NOTICE_MINUTES, "unit": "MINUTES"},
            "approval": {"mode": "MANUAL" if restaurant.approves_by_hand else "AUTOMATIC"},
            "defaultTurnoverTime": SITTING_MINUTES,
            "timeSlotInterval": STEP_MINUTES,
        },
        "reservationForm": {
            "lastNameRequired": restaurant.needs_last_name_and_email,
            "emailRequired": restaurant.needs_last_name_and_email,
            "customFieldDefinitions": restaurant.field_definitions,
        },
    }
    if fee := restaurant.fee_per_guest:
        configuration["cancellationPolicy"] = {
            "guestPolicy": f"{restaurant.name} charges ${fee} a guest for cancelling in the last "
            f"{FREE_CANCELLATION_HOURS} hours.",
            "cancellationFee": {
                "amount": str(fee),
                "unit": "PER_GUEST",
                "minPartySize": 1,
                "freeCancellationWindow": {"number": FREE_CANCELLATION_HOURS, "unit": "HOURS"},
            },
        }
    if price := restaurant.prepayment_per_guest:
        configuration["paymentPolicy"] = {
            "paymentPolicyType": "PER_GUEST",
            "perGuestOptions": {"price": str(price), "minPartySize": 1},
        }
    return {
        "id": restaurant.location_id,
        "revision": "1",
        "default": True,
        "archived": False,
        "location": {"id": f"cccccccc-0000-4000-8000-{restaurant.number:012}"},
        "configuration": configuration,
    }
