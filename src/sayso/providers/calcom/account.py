"""The account, which needs no settings."""

from typing import Self

from pydantic import PositiveInt, model_validator

from sayso.kit import Account, BaseUrl, Call, Mode


class CalcomAccount(Account):
    mode: Mode = Mode.LIVE
    reads_per_hour: PositiveInt | None = 3600
    """Half of what Cal.com allows one address, which leaves room for searches."""
    url: BaseUrl | None = None
    """In place of Cal.com's own host."""

    @model_validator(mode="after")
    def _has_a_host(self) -> Self:
        if self.mode is not Mode.LIVE and not self.url:
            raise ValueError('mode must be "live", since Cal.com has no test environment')
        return self

    @property
    def host(self) -> str:
        return self.url or "https://api.cal.com"


CalcomCall = Call[CalcomAccount]


def sandbox_account(base_url: str) -> CalcomAccount:
    return CalcomAccount(mode=Mode.SANDBOX, url=f"{base_url}/calcom", reads_per_hour=None)
