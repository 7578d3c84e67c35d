"""The rooms that a hotel sells, and on what terms."""

from dataclasses import dataclass

from sayso.sandbox.duffel.stays.model import Rate, Refund, Result
from sayso.sandbox.duffel.wire import child_id

FULL_REFUND_NOTICE_SECONDS = 2 * 86_400
HALF_REFUND_NOTICE_SECONDS = 6 * 3600
SUITES_FROM_STARS = 4


@dataclass(frozen=True)
class Plan:
    room: str
    bed: str
    board_type: str
    price_factor: float
    refundable: bool
    programme: str | None = None  # set if it is for that programme's members only


PLANS = (
    Plan("Standard Double", "double", "room_only", 1.0, refundable=False),
    Plan("Standard Double", "double", "room_only", 1.15, refundable=True),
    Plan("Superior King", "king", "room_only", 1.3, refundable=False),
    Plan("Superior King", "king", "breakfast", 1.55, refundable=True),
)
SUITE_PLANS = (
    Plan("Suite", "king", "breakfast", 3.2, refundable=False),
    Plan("Suite", "king", "half_board", 3.9, refundable=True),
)
MEMBERS_PLAN = Plan("Suite", "king", "half_board", 3.95, refundable=False, programme="duffel_hotel_group_rewards")


def rates_of(result: Result, surge: float) -> list[Rate]:
    """Cheapest first."""
    plans: tuple[Plan, ...] = PLANS + SUITE_PLANS if result.hotel.design.stars >= SUITES_FROM_STARS else PLANS
    if result.hotel.design.stars == 5:
        plans += (MEMBERS_PLAN,)
    rates = [_rate(child_id("rat", result.id, index), result, plan, surge) for index, plan in enumerate(plans)]
    if result.search.asked.free_cancellation_only:
        return [rate for rate in rates if rate.refund_cents(result.search.created_at) == rate.total_cents]
    return rates


def _rate(rate_id: str, result: Result, plan: Plan, surge: float) -> Rate:
    hotel, room_nights = result.hotel, result.search.asked.rooms * result.search.asked.nights
    cents = round(hotel.nightly_cents * room_nights * plan.price_factor * surge)
    due_cents = None if hotel.design.due_nightly_cents is None else hotel.design.due_nightly_cents * room_nights
    refunds = _refunds(result, cents) if plan.refundable else ()
    return Rate(rate_id, plan.room, plan.bed, plan.board_type, cents, due_cents, refunds, plan.programme)


def _refunds(result: Result, cents: int) -> tuple[Refund, ...]:
    steps = (
        Refund(result.last_check_in_at - FULL_REFUND_NOTICE_SECONDS, cents),
        Refund(result.last_check_in_at - HALF_REFUND_NOTICE_SECONDS, cents // 2),
    )
    return tuple(step for step in steps if step.before > result.search.created_at)
