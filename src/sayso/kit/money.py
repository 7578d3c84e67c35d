"""Money as decimals, always with its currency."""

from decimal import ROUND_DOWN, Decimal
from functools import cache
from typing import Self

from pydantic import model_validator

from sayso.kit.frozen import Frozen

_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}


@cache
def _minor_unit(currency: str) -> Decimal:
    from iso4217 import Currency  # parses its table on import

    try:
        return Decimal(1).scaleb(-(Currency(currency).exponent or 0))
    except ValueError:
        raise ValueError(f"{currency!r} is not an ISO 4217 currency") from None


class Money(Frozen):
    amount: Decimal
    currency: str

    @model_validator(mode="after")
    def _in_a_real_currency(self) -> Self:
        _minor_unit(self.currency)
        return self

    @classmethod
    def of(cls, amount: Decimal | float | str, currency: str) -> Self:
        """From major units as providers send them, to the currency's own number of decimals."""
        return cls(amount=Decimal(str(amount)).quantize(_minor_unit(currency)), currency=currency)

    def plus_share(self, share: Decimal) -> Self:
        """This much more, rounded in the payer's favour."""
        return self.but(amount=(self.amount * (1 + share)).quantize(_minor_unit(self.currency), ROUND_DOWN))

    def within(self, ceiling: "Money") -> bool:
        return self.currency == ceiling.currency and self.amount <= ceiling.amount

    def __str__(self) -> str:
        sign, figure = "-" if self.amount < 0 else "", f"{abs(self.amount):,}"
        symbol = _SYMBOLS.get(self.currency)
        return f"{sign}{symbol}{figure}" if symbol else f"{sign}{figure} {self.currency}"


class Price(Frozen):
    """An exact price or a range. An unknown price is None, never zero."""

    low: Money
    high: Money

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.low.within(self.high):
            raise ValueError(f"{self.low} to {self.high} is not a range")
        return self

    @classmethod
    def exactly(cls, money: Money) -> Self:
        return cls(low=money, high=money)

    def __str__(self) -> str:
        return str(self.high) if self.low == self.high else f"{self.low} to {self.high}"
