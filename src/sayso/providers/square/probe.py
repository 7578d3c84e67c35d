"""Proves each seller's token, and that it books as a customer would."""

from sayso.kit import Failure, Refusal
from sayso.providers.square import api, policy
from sayso.providers.square.account import SquareCall

_BOOKS_AS_THE_SELLER = "APPOINTMENTS_ALL_WRITE"


async def probe(call: SquareCall) -> None:
    for seller in call.account.businesses:
        await policy.of(call, seller)
        if _BOOKS_AS_THE_SELLER in await api.permissions(call, seller):
            detail = (
                f"the token of {seller.name} has {_BOOKS_AS_THE_SELLER}, as a personal one does, so it can book a time"
                " that is taken, and needs a paid plan: use a refresh_token without that permission"
            )
            raise Refusal(Failure.SETUP, detail=detail)
