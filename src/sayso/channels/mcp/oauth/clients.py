"""Dynamic client registration. A client's id is a ticket that holds its registration, so none is stored."""

import json

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import DEFAULT_GRANT_TYPES, OAuthClientInformationFull
from pydantic import AnyUrl

from sayso.channels.mcp.addresses import LOOPBACK
from sayso.core.text import one_line
from sayso.store import tickets
from sayso.store.keys import Key

LONGEST_NAME = 80
MOST_REDIRECTS = 10
LONGEST_REDIRECTS = 1000
"""In characters, for all of a client's together."""

_PURPOSE = "a client id"


class Client(OAuthClientInformationFull):
    def validate_scope(self, requested_scope: str | None) -> None:
        """Take any scope, and grant the one kind of access that there is."""

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """Take any port on loopback, since a program there listens on whichever is free (RFC 8252)."""
        on_loopback = [_without_port(it) for it in self.redirect_uris or () if _is_loopback(it)]
        if redirect_uri and _without_port(redirect_uri) in on_loopback and not _fault_in(redirect_uri):
            return redirect_uri
        if redirect_uri and AnyUrl(str(redirect_uri)) in (AnyUrl(str(it)) for it in self.redirect_uris or ()):
            return redirect_uri  # the SDK adds a slash to a bare host on one side only
        return super().validate_redirect_uri(redirect_uri)


def register(key: Key, client: OAuthClientInformationFull) -> None:
    """Check what the SDK is about to answer a registration with, and put our own id and secret in it."""
    name, redirects = one_line(client.client_name or "") or "An unnamed assistant", client.redirect_uris or []
    if len(name) > LONGEST_NAME:
        raise RegistrationError("invalid_client_metadata", f"client_name is over {LONGEST_NAME} characters.")
    if not 0 < len(redirects) <= MOST_REDIRECTS or sum(map(len, redirects)) > LONGEST_REDIRECTS:
        limits = f"Give 1 to {MOST_REDIRECTS} redirect_uris, of at most {LONGEST_REDIRECTS:,} characters in all."
        raise RegistrationError("invalid_redirect_uri", limits)
    if fault := next(filter(None, map(_fault_in, redirects)), None):
        raise RegistrationError("invalid_redirect_uri", fault)
    held = [name, client.token_endpoint_auth_method, *map(str, redirects)]
    client.client_id = tickets.issue(key, _PURPOSE, json.dumps(held, ensure_ascii=False, separators=(",", ":")))
    client.client_secret = _secret(key, client.client_id, client.token_endpoint_auth_method)
    client.grant_types = list(DEFAULT_GRANT_TYPES)


def registered(key: Key, client_id: str) -> Client | None:
    if (held := tickets.read(key, _PURPOSE, client_id)) is None:
        return None
    name, method, *redirects = json.loads(held)
    return Client(
        client_id=client_id,
        client_secret=_secret(key, client_id, method),
        client_name=name,
        token_endpoint_auth_method=method,
        redirect_uris=redirects,
    )


def _secret(key: Key, client_id: str, method: str | None) -> str | None:
    return None if method == "none" else key.mac(f"the secret of {client_id}".encode()).hex()


def _fault_in(redirect: AnyUrl) -> str | None:
    if not (redirect.scheme == "https" or _is_loopback(redirect)):
        return "A redirect must be https, or http on localhost, 127.0.0.1 or [::1]."
    if redirect.username or redirect.password or redirect.fragment is not None:
        return "A redirect must have no user name, password or fragment."
    return None


def _is_loopback(redirect: AnyUrl) -> bool:
    return redirect.scheme == "http" and redirect.host in LOOPBACK


def _without_port(redirect: AnyUrl) -> tuple[str | None, ...]:
    return redirect.scheme, redirect.host, redirect.path or "/", redirect.query
