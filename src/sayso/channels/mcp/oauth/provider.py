"""Our answers to what the SDK's OAuth handlers ask."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.server.auth.settings import AuthSettings
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyHttpUrl, AnyUrl

from sayso.channels.mcp import addresses
from sayso.channels.mcp.oauth import clients, consent, tokens
from sayso.channels.mcp.oauth.tokens import Held, Kind
from sayso.core.host_connections import HostRequest
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore, tickets

LONGEST_STATE = 1500

_S256 = re.compile(r"[A-Za-z0-9_-]{43}")


@dataclass
class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    """Answers one request. What it loads never expires for the SDK, since lifetimes go by our own clock."""

    deps: Deps
    store: AsyncStore
    site: str
    form: Mapping[str, str]
    """What was posted. The SDK neither checks the `resource` of a request for tokens, nor passes it on."""
    client_id: str = ""
    """The client that the request has named."""

    @property
    def issuer(self) -> AnyHttpUrl:
        """Return our address as the SDK's settings parse it. A bare `AnyHttpUrl` would add a slash."""
        return AuthSettings.model_validate({"issuer_url": self.site, "resource_server_url": None}).issuer_url

    async def get_client(self, client_id: str) -> OAuthClientInformationFull | None:
        self.client_id = client_id
        return clients.registered(await self.store.read(tickets.key_of), client_id)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        clients.register(await self.store.read(tickets.key_of), client_info)

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        resource = addresses.resource_at(self.site)
        if params.resource and not addresses.is_resource_at(self.site, params.resource):
            raise AuthorizeError("invalid_target", f"The only resource here is {resource}.")
        if not _S256.fullmatch(params.code_challenge):
            raise AuthorizeError("invalid_request", "code_challenge is not a SHA-256 hash in base64url.")
        if len(params.state or "") > LONGEST_STATE:
            raise AuthorizeError("invalid_request", f"state is over {LONGEST_STATE:,} characters.")
        request = HostRequest(
            client=tokens.hashed(client.client_id),
            name=client.client_name or "",
            redirect=str(params.redirect_uri),
            resource=resource,
            challenge=params.code_challenge,
        )
        key = await self.store.read(tickets.key_of)
        return self.site + consent.page_for(key, request, params.state, str(self.issuer), self.deps.clock())

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        """Leave the redirect for the exchange to check, since the SDK's error for a wrong one is not the standard's."""
        if (held := await self._find(Kind.CODE, authorization_code)) is None:
            return None
        request = held.connection.request
        return AuthorizationCode.model_construct(
            code=authorization_code,
            scopes=[],
            expires_at=math.inf,
            client_id=client.client_id,
            code_challenge=request.challenge,
            redirect_uri=AnyUrl(self.form.get("redirect_uri", request.redirect)),
            redirect_uri_provided_explicitly="redirect_uri" in self.form,
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        held = await self._find(Kind.CODE, authorization_code.code)
        if held and authorization_code.redirect_uri != AnyUrl(held.connection.request.redirect):
            raise TokenError("invalid_grant", "redirect_uri is not the one that the code was sent to.")
        return await self._spend(held, authorization_code.code)

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> RefreshToken | None:
        if await self._find(Kind.REFRESH, refresh_token) is None:
            return None
        return RefreshToken(token=refresh_token, client_id=client.client_id, scopes=self.form.get("scope", "").split())

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return await self._spend(await self._find(Kind.REFRESH, refresh_token.token), refresh_token.token)

    async def load_access_token(self, token: str) -> AccessToken | None:
        """Load a token that is to be revoked. /mcp checks its own with `tokens.owner`, which needs no SDK."""
        held = await self._find(Kind.ACCESS, token)
        return AccessToken(token=token, client_id=self.client_id, scopes=[]) if held else None

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        if held := await self._find(Kind.ACCESS if isinstance(token, AccessToken) else Kind.REFRESH, token.token):
            await self.store.write(held.user, tokens.revoke, held.user, held.connection.id, "the assistant ended it")

    async def _find(self, kind: Kind, token: str) -> Held | None:
        """Find a token's connection. To any client but its own, it does not exist."""
        held = await self.store.read(tokens.find, kind, token)
        return held if held and held.connection.request.client == tokens.hashed(self.client_id) else None

    async def _spend(self, held: Held | None, token: str) -> OAuthToken:
        if self.form.get("resource") and not addresses.is_resource_at(self.site, self.form["resource"]):
            raise TokenError("invalid_target", f"The only resource here is {addresses.resource_at(self.site)}.")
        if held and not addresses.is_resource_at(self.site, held.connection.request.resource):
            raise TokenError("invalid_grant", "That was issued for another address. Sign in again.")
        pair = await self.store.write(held.user, tokens.spend, held, token) if held else None
        if pair is None:
            raise TokenError("invalid_grant", "That was used before, or its connection has ended. Sign in again.")
        return OAuthToken(
            access_token=pair.access, refresh_token=pair.refresh, expires_in=int(tokens.ACCESS_LIFE.total_seconds())
        )
