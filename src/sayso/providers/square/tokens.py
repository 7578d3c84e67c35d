"""A seller's access token. One that OAuth gave lasts 30 days, so it is renewed from their refresh token."""

from datetime import datetime, timedelta
from hashlib import sha256

from sayso.kit import Failure, Refusal, Request
from sayso.providers.shared.errors import trouble
from sayso.providers.square.account import Seller, SquareCall

_EARLY_RENEWAL = timedelta(hours=1)


async def current(call: SquareCall, seller: Seller) -> str:
    if seller.access_token:
        return seller.access_token.get_secret_value()
    return call.vault.get(_name(call, seller)) or await renew(call, seller)


async def renew(call: SquareCall, seller: Seller) -> str:
    """Square's code flow never replaces the refresh token, so only the access token is kept."""
    account = call.account
    secrets = {"client_secret": account.client_secret, "refresh_token": seller.refresh_token}
    grant = {name: secret.get_secret_value() for name, secret in secrets.items() if secret}
    body = {"grant_type": "refresh_token", "client_id": account.client_id, **grant}
    response = await call.http.read(Request("POST", f"{account.host}/oauth2/token", json=body, confidential=True))
    if response.status in (400, 401, 403):
        settings = "the refresh_token, client_id or client_secret in sayso.toml"
        raise Refusal(Failure.SETUP, detail=f"it does not accept {settings}")
    if not response.ok:
        raise trouble(response, f"its sign-in service answered HTTP {response.status}")
    answer = response.json()
    token = str(answer["access_token"])
    call.vault.put(_name(call, seller), token, datetime.fromisoformat(answer["expires_at"]) - _EARLY_RENEWAL)
    return token


def _name(call: SquareCall, seller: Seller) -> str:
    """So that a token is not used once the settings that gave it have changed."""
    source = (
        call.account.host,
        call.account.client_id,
        seller.refresh_token and seller.refresh_token.get_secret_value(),
    )
    return f"access {seller.location_id} {sha256(repr(source).encode()).hexdigest()[:16]}"
