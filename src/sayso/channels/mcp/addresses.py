"""The addresses at which Sayso answers a host, and the one that it calls its own."""

import re

from starlette.datastructures import Headers

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
WRONG_HOST = "Sayso answers only at loopback and at SAYSO_PUBLIC_URL."
RESOURCE_METADATA = "/.well-known/oauth-protected-resource/mcp"
SERVER_METADATA = "/.well-known/oauth-authorization-server"

_ORIGIN = re.compile(r"(https?)://([^/:@\[\]]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_PORTS = range(1, 2**16)


def site_of(public_url: str | None, headers: Headers) -> str | None:
    """Return the public address, or else the loopback one that was asked for. It is None if the host is not ours."""
    hosts = headers.getlist("host")
    asked = f"{(public_url or 'http').partition(':')[0]}://{hosts[0]}" if len(hosts) == 1 else ""
    return (public_url or asked.lower()) if is_ours(asked, public_url) else None


def is_ours(origin: str, public_url: str | None) -> bool:
    parts, public = _parts(origin), "/".join((public_url or "").split("/")[:3])
    return parts is not None and (parts[1] in LOOPBACK or parts == _parts(public))


def has_oauth(site: str) -> bool:
    """Say whether a host can sign in at this address. That takes the root of a host, and HTTPS unless on loopback."""
    parts = _parts(site)
    return parts is not None and site.isascii() and (parts[0] == "https" or parts[1] in LOOPBACK)


def resource_at(site: str) -> str:
    return f"{site}/mcp"


def is_resource_at(site: str, resource: str) -> bool:
    """Say whether this names our /mcp. Hosts send it as the user typed it, so its spelling may differ from ours."""
    origin, _, path = resource.removesuffix("/").rpartition("/")
    return path == "mcp" and _parts(origin) is not None and _parts(origin) == _parts(site)


def _parts(origin: str) -> tuple[str, str, int] | None:
    if not (found := _ORIGIN.fullmatch(origin.lower())):
        return None
    port = int(found[3] or _DEFAULT_PORTS[found[1]])
    return (found[1], found[2], port) if port in _PORTS else None
