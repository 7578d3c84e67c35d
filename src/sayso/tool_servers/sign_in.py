"""One user's OAuth tokens for one server. The SDK gets and renews them, and they are kept under the user's own key."""

import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

import httpx2
from mcp.client.oauth import (
    AuthorizationFailedError,
    AuthorizationRequiredError,
    Challenge,
    OAuthApp,
    OAuthError,
    OAuthUnavailableError,
    PreRegistrationRequiredError,
    StoreKey,
)

from sayso.core.outside import ToolServer
from sayso.kit import Failure, Refusal
from sayso.store import UserStore
from sayso.store.secrets import NEVER

_SESSION = "chat"  # the code that is typed into the chat does the work of a browser's session


class SignIn:
    def __init__(
        self,
        server: ToolServer,
        url: str,
        store: UserStore,
        clock: Callable[[], datetime],
        roots: Callable[[], ssl.SSLContext],
    ) -> None:
        self._server = server
        self._tokens = _Tokens(store, server.key, clock)
        self._app = OAuthApp(
            "Sayso", store=self._tokens, http_client_factory=lambda: httpx2.AsyncClient(verify=roots())
        )
        self._auth = self._app.auth(url, user_id=store.user)

    async def token(self, rejected: str | None = None, challenge: Challenge | None = None) -> str | None:
        """Return the access token, renewed if it is old or was just rejected, or None if the user has none."""
        with self._in_plain_words():
            if await self._auth.get_tokens() is None:
                return None
            return await self._auth.get_access_token(rejected_token=rejected, challenge=challenge)

    async def begin(self, return_url: str, challenge: Challenge | None) -> tuple[str, str]:
        with self._in_plain_words():
            request = await self._auth.start_authorization(
                challenge, session_id=_SESSION, redirect_uri=return_url + "/{issuer_hash}"
            )
        return request.url, request.state

    async def finish(self, returned_to: str) -> None:
        with self._in_plain_words():
            await self._app.finish_authorization(returned_to, user_id=self._auth.user_id, session_id=_SESSION)

    async def forget(self) -> None:
        """Drop the tokens, and ask the server to revoke them."""
        with self._in_plain_words():
            await self._auth.delete_tokens()
        await self._tokens.store.write_secrets(lambda _, own: own.clear(self._tokens.prefix))

    @contextmanager
    def _in_plain_words(self) -> Iterator[None]:
        try:
            yield
        except AuthorizationRequiredError:
            raise Refusal(Failure.UNLINKED, f"it needs you to sign in again, with /link {self._server.name}") from None
        except OAuthUnavailableError:
            raise Refusal(Failure.OUTAGE, "its sign-in is not working just now") from None
        except AuthorizationFailedError:
            raise Refusal(Failure.INVALID, "it did not accept that sign-in") from None
        except PreRegistrationRequiredError:
            raise Refusal(Failure.SETUP, "it signs in only apps that were registered with it beforehand") from None
        except OAuthError as error:
            raise Refusal(Failure.SETUP, f"it offers no sign-in that I can use ({error.reason})") from None


@dataclass
class _Tokens:
    """The SDK's `OAuthStore`."""

    store: UserStore
    prefix: str
    clock: Callable[[], datetime]

    async def get(self, key: StoreKey, /) -> str | None:
        return await self.store.read_secrets(lambda _, own: own.get(f"{self.prefix}{key}"))

    async def compare_and_set(self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /) -> bool:
        expires_at = NEVER if ttl is None else self.clock() + timedelta(seconds=ttl)
        return await self.store.write_secrets(
            lambda _, own: own.swap(f"{self.prefix}{key}", expected, value, expires_at)
        )
