"""LiteAPI states what cancelling costs after each deadline. This turns that into what comes back before each."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from sayso.domains.stay import CHECK_IN
from sayso.kit import Money, Values
from sayso.providers.liteapi import schemas
from sayso.providers.shared.stays.refunds import Deadline

_Fees = dict[datetime, Decimal]


def timeline(values: Values, total: Money, policies: Sequence[schemas.Policy | None]) -> list[Deadline] | None:
    """Work out the refunds from each room's policy, or return None if one cannot be worked out.

    A booking with one non-refundable room counts as non-refundable. A last fee that is less than the total holds until
    the day of arrival ends, since no policy says what a guest who has not come gets back.
    """
    if any(policy and policy.refundable_tag == "NRFN" for policy in policies):
        return []
    rooms = [fees for policy in policies if policy and (fees := _fees(policy, total.currency))]
    if len(rooms) != len(policies):
        return None
    deadlines = sorted({moment for fees in rooms for moment in fees})
    if (last := values[CHECK_IN].end - timedelta(minutes=1)) > deadlines[-1]:
        deadlines.append(last.astimezone(UTC))
    steps: list[Deadline] = []
    for deadline in deadlines:
        refund = max(total.amount - sum(_fee_before(deadline, fees) for fees in rooms), Decimal())
        if steps and steps[-1].refund_amount == refund:
            steps.pop()
        steps.append(Deadline(deadline, refund, total.currency))
    return [step for step in steps if step.refund_amount]


def _fees(policy: schemas.Policy, currency: str) -> _Fees | None:
    fees: _Fees = {}
    for penalty in policy.cancel_policy_infos or ():
        is_a_sum = penalty.type in (None, "", "amount") and penalty.currency in (None, "", currency)
        if not is_a_sum or penalty.timezone not in (None, "", "GMT", "UTC"):
            return None
        try:
            moment = datetime.fromisoformat(penalty.cancel_time)
        except ValueError:
            return None
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        fees[moment] = max(penalty.amount, fees.get(moment, Decimal()))
    return fees


def _fee_before(deadline: datetime, fees: _Fees) -> Decimal:
    """The penalty whose time passed most recently is the one that applies."""
    passed = [moment for moment in fees if moment < deadline]
    return fees[max(passed)] if passed else Decimal()
