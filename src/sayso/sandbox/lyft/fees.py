"""The cancellation fee, and the tokens that accept it. A token carries its own expiry, so reads store nothing."""

import hmac
from typing import Any

from sayso.sandbox.lyft.errors import Unconfirmed
from sayso.sandbox.lyft.products import CANCELLATION_FEE_CENTS, GRACE_SECONDS
from sayso.sandbox.rides import Ride

TOKEN_TTL_SECONDS = 60


def applies(ride: Ride, now: float) -> bool:
    return now > ride.accepted_at + GRACE_SECONDS


def offer(ride: Ride, now: float) -> dict[str, Any]:
    return {
        "amount": CANCELLATION_FEE_CENTS,
        "currency": "USD",
        "description": "Cancellation fee",
        "token": _token(ride, str(int(now) + TOKEN_TTL_SECONDS)),
        "token_duration": TOKEN_TTL_SECONDS,
    }


def accepted_cents(ride: Ride, now: float, token: str) -> int:
    """What cancelling costs now. A fee that the token does not accept is a refusal."""
    if not applies(ride, now):
        return 0
    if not token:
        raise Unconfirmed("cancel_confirmation_required", "Send this token back to accept the fee.", offer(ride, now))
    expiry = token.partition(".")[0]
    if token != _token(ride, expiry) or now >= int(expiry):
        raise Unconfirmed(
            "invalid_cancel_confirmation", "The token has expired, or is not this ride's.", offer(ride, now)
        )
    return CANCELLATION_FEE_CENTS


def _token(ride: Ride, expiry: str) -> str:
    return f"{expiry}.{hmac.digest(ride.details['fee_key'].encode(), expiry.encode(), 'sha256').hex()[:32]}"
