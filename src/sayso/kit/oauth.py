"""OAuth for adapters: the app's own token, and each user's grant."""

import base64
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from pydantic import SecretStr

from sayso.kit.call import Call, Request, Response, Vault
from sayso.kit.errors import Failure, ProviderError, Refusal

_EARLY_RENEWAL = timedelta(minutes=1)
_UNTIL_REVOKED = timedelta(days=3650)
_ACCESS, _REFRESH = "access", "refresh"


@dataclass(frozen=True)
class _Client(ABC):
    """Signs requests with a token, which is kept in a vault since providers ration them."""

    url: str
    """Where tokens are issued."""
    client_id: str
    client_secret: SecretStr
    scope: str = ""
    json: bool = field(default=False, kw_only=True)
    """Token requests are JSON, not a form."""
    basic: bool = field(default=False, kw_only=True)
    """The client's id and secret go in HTTP Basic, not in the body."""
    scheme: str = field(default="Bearer ", kw_only=True)

    async def read(self, call: Call[Any], request: Request) -> Response:
        response = await call.http.read(self._signed(request, await self._token(call)))
        if response.status == 401:  # revoked before its time
            response = await call.http.read(self._signed(request, await self._renew(call)))
        return response

    async def write(self, call: Call[Any], request: Request) -> Response:
        """Sent once, even on a 401: the quote just before it has already proved the token."""
        return await call.http.write(self._signed(request, await self._token(call)))

    @abstractmethod
    async def _token(self, call: Call[Any]) -> str: ...

    @abstractmethod
    async def _renew(self, call: Call[Any]) -> str: ...

    def _signed(self, request: Request, token: str) -> Request:
        return replace(request, headers={**request.headers, "Authorization": self.scheme + token})

    async def _ask(self, call: Call[Any], **grant: str) -> dict[str, Any] | None:
        """The token answer, or None if the grant itself was refused."""
        secret, headers = self.client_secret.get_secret_value(), {}
        if self.basic:
            headers["Authorization"] = "Basic " + base64.b64encode(f"{self.client_id}:{secret}".encode()).decode()
        else:
            grant |= {"client_id": self.client_id, "client_secret": secret}
        request = Request("POST", self.url, headers, confidential=True)
        response = await call.http.read(replace(request, json=grant) if self.json else replace(request, form=grant))
        if response.status in (400, 401, 403):
            if b"invalid_grant" in response.content:
                return None
            raise _wrong_client()
        if not response.ok:
            failure = Failure.THROTTLED if response.status == 429 else Failure.OUTAGE
            raise ProviderError(failure, detail=f"its sign-in service answered HTTP {response.status}")
        return dict(response.json())


@dataclass(frozen=True)
class ClientCredentials(_Client):
    """The app acts for itself."""

    extra: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """More for the token request. Each set of values has a token of its own."""

    @property
    def _name(self) -> str:
        return f"{self.url}?{urlencode(self.extra)}"

    async def _token(self, call: Call[Any]) -> str:
        return call.vault.get(self._name) or await self._renew(call)

    async def _renew(self, call: Call[Any]) -> str:
        scope = {"scope": self.scope} if self.scope else {}
        answer = await self._ask(call, grant_type="client_credentials", **scope, **self.extra)
        if answer is None:
            raise _wrong_client()
        return _keep(call, call.vault, self._name, answer)


@dataclass(frozen=True)
class UserGrant(_Client):
    """The app acts for one user, by the authorization-code grant. Sayso runs the linking."""

    authorize_url: str = field(kw_only=True)
    pkce: bool = field(default=True, kw_only=True)
    """Binds the code to the sign-in that asked for it (RFC 7636). A server that lacks this must ignore it."""

    def invitation(self, state: str, redirect_uri: str, verifier: str) -> str:
        query = {"client_id": self.client_id, "response_type": "code", "scope": self.scope}
        if self.pkce:
            challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
            query |= {"code_challenge": challenge, "code_challenge_method": "S256"}
        return f"{self.authorize_url}?{urlencode({**query, 'state': state, 'redirect_uri': redirect_uri})}"

    async def redeem(self, call: Call[Any], code: str, redirect_uri: str, verifier: str) -> None:
        proof = {"code_verifier": verifier} if self.pkce and verifier else {}
        answer = await self._ask(call, grant_type="authorization_code", code=code, redirect_uri=redirect_uri, **proof)
        if answer is None:
            raise Refusal(Failure.UNLINKED, "it no longer accepts that sign-in")
        self._keep(call, answer)

    async def _token(self, call: Call[Any]) -> str:
        return call.users_vault.get(_ACCESS) or await self._renew(call)

    async def _renew(self, call: Call[Any]) -> str:
        refresh = call.users_vault.get(_REFRESH)
        if refresh and (answer := await self._ask(call, grant_type="refresh_token", refresh_token=refresh)):
            return self._keep(call, answer)
        if call.users_vault.get(_REFRESH) != refresh:  # another call rotated it while we asked
            return await self._token(call)
        raise Refusal(Failure.UNLINKED, "it needs you to link your account" + " again" * bool(refresh))

    def _keep(self, call: Call[Any], answer: Mapping[str, Any]) -> str:
        if answer.get("refresh_token"):
            call.users_vault.put(_REFRESH, str(answer["refresh_token"]), call.now + _UNTIL_REVOKED)
        return _keep(call, call.users_vault, _ACCESS, answer)


def _keep(call: Call[Any], vault: Vault, name: str, answer: Mapping[str, Any]) -> str:
    """Store a token. Its life is optional (RFC 6749, 5.1), and without one it is used until a read gets a 401."""
    token, seconds = str(answer["access_token"]), float(answer.get("expires_in") or 0)
    life = timedelta(seconds=min(seconds, _UNTIL_REVOKED.total_seconds())) if seconds > 0 else _UNTIL_REVOKED
    vault.put(name, token, call.now + life - min(_EARLY_RENEWAL, life / 2))
    return token


def _wrong_client() -> Refusal:
    return Refusal(Failure.SETUP, detail="it does not accept the client_id and client_secret in sayso.toml")
