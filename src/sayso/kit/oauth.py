"""OAuth for adapters."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from pydantic import SecretStr

from sayso.kit.call import Call, Request, Response
from sayso.kit.errors import Failure, ProviderError, Refusal

_EARLY_RENEWAL = timedelta(minutes=1)


@dataclass(frozen=True)
class ClientCredentials:
    """The client-credentials grant. Its token is kept in the vault, since providers ration them."""

    url: str
    client_id: str
    client_secret: SecretStr
    scope: str

    async def read(self, call: Call[Any], request: Request) -> Response:
        response = await call.http.read(await self._signed(call, request))
        if response.status == 401:  # revoked before its time
            await self._renew(call)
            response = await call.http.read(await self._signed(call, request))
        return response

    async def write(self, call: Call[Any], request: Request) -> Response:
        """Sent once, even on a 401: the quote just before it has already proved the token."""
        return await call.http.write(await self._signed(call, request))

    async def _signed(self, call: Call[Any], request: Request) -> Request:
        token = call.vault.get(self.url) or await self._renew(call)
        return replace(request, headers={**request.headers, "Authorization": f"Bearer {token}"})

    async def _renew(self, call: Call[Any]) -> str:
        form = {
            "grant_type": "client_credentials",
            "client_id": self.client_id,
            "client_secret": self.client_secret.get_secret_value(),
            "scope": self.scope,
        }
        response = await call.http.read(Request("POST", self.url, form=form, confidential=True))
        if response.status in (400, 401, 403):
            raise Refusal(Failure.SETUP, "it does not accept the client_id and client_secret in sayso.toml")
        if not response.ok:
            failure = Failure.THROTTLED if response.status == 429 else Failure.OUTAGE
            raise ProviderError(failure, f"its sign-in service answered HTTP {response.status}")
        grant = response.json()
        token = str(grant["access_token"])
        call.vault.put(self.url, token, call.now + timedelta(seconds=grant["expires_in"]) - _EARLY_RENEWAL)
        return token
