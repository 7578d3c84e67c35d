"""Downloads a calendar from an address that a user gave, within limits on size, time and where it may lead."""

import asyncio
import socket
import ssl
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

import httpx2

from sayso.calendars.errors import CalendarError

LARGEST_MEGABYTES = 20
LONGEST_ADDRESS = 2000
_MOST_REDIRECTS = 5
_MOST_ADDRESSES_TRIED = 3
_CONNECT_SECONDS = 3
_SCHEMES = {"https": "https", "http": "http", "webcal": "https", "webcals": "https"}
_NAT64 = ip_network("64:ff9b::/96")
_HEADERS = {"User-Agent": "sayso", "Accept": "text/calendar, */*;q=0.1", "Accept-Encoding": "gzip"}

Resolver = Callable[[str], Awaitable[list[str]]]


def checked_address(text: str) -> httpx2.URL:
    """Read an address as a user gave it. One with no scheme, or with webcal, is fetched over https."""
    scheme, found, rest = text.partition("://")
    if not found and "." in text.partition("/")[0] and "/" in text:
        scheme, rest = "https", text
    if len(text) > LONGEST_ADDRESS:
        raise CalendarError(f"its address is longer than {LONGEST_ADDRESS:,} characters")
    with suppress(httpx2.InvalidURL, ValueError, KeyError):
        url = httpx2.URL(f"{_SCHEMES[scheme.lower()]}://{rest}")
        if url.host and 0 < (443 if url.port is None else url.port) < 2**16 and len(text.split()) == 1:
            return url
    raise CalendarError("that is not one whole https, http or webcal address")


def is_public(address: str) -> bool:
    """Say whether an IP address is on the internet. One that wraps an IPv4 address is judged by that."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = ip.ipv4_mapped or ip.sixtofour or (ip_address(ip.packed[-4:]) if ip in _NAT64 else ip)
    is_site_local = isinstance(ip, IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or is_site_local)


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


@dataclass(frozen=True, kw_only=True)
class Downloader:
    transport: Callable[[], httpx2.AsyncBaseTransport]
    """Makes one for each request. A client would log the address, and a pool would mix up hosts that share an IP."""
    resolve: Resolver = resolve
    allow_private: bool = False
    timeout_seconds: float = 10

    async def get(self, address: str) -> bytes:
        url = checked_address(address)
        try:
            async with asyncio.timeout(self.timeout_seconds):
                return await self._follow(url)
        except TimeoutError:
            raise CalendarError(f"it took more than {self.timeout_seconds:g} seconds to download") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:  # whose words may quote the address
            raise CalendarError(_cause_of(error)) from None

    async def _follow(self, given: httpx2.URL) -> bytes:
        url = given
        for _ in range(_MOST_REDIRECTS + 1):
            async with self.transport() as transport, aclosing(await self._open(transport, url, given)) as response:
                if not response.has_redirect_location:
                    return await _body_of(response)
                url = _redirected(url, response.headers["location"])
        raise CalendarError(f"it redirects more than {_MOST_REDIRECTS} times")

    async def _open(self, transport: httpx2.AsyncBaseTransport, url: httpx2.URL, given: httpx2.URL) -> httpx2.Response:
        """Connect to an IP address that was checked, so that a second look-up cannot give another."""
        host = url.raw_host.decode()
        addresses = await self.resolve(host)
        if not (self.allow_private or all(map(is_public, addresses))):
            raise CalendarError("it leads to a private network, which whoever runs Sayso has not allowed")
        headers = _HEADERS | {"Host": url.netloc.decode()} | _credentials(url, given)
        extensions = {"sni_hostname": host, "timeout": {"connect": _CONNECT_SECONDS}}
        *others, last = (
            httpx2.Request("GET", url.copy_with(host=it, userinfo=b""), headers=headers, extensions=extensions)
            for it in sorted(addresses, key=lambda it: ":" in it)[:_MOST_ADDRESSES_TRIED]
        )
        for request in others:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await transport.handle_async_request(request)
        return await transport.handle_async_request(last)


def _credentials(url: httpx2.URL, given: httpx2.URL) -> dict[str, str]:
    """Send the user's password only to the server that they named, or to its https port."""
    is_upgraded = (url.scheme, url.port, given.port) == ("https", None, None)
    is_theirs = url.host == given.host and (is_upgraded or (url.scheme, url.port) == (given.scheme, given.port))
    if not (given.userinfo and is_theirs):
        return {}
    return {"Authorization": "Basic " + b64encode(f"{given.username}:{given.password}".encode()).decode()}


def _redirected(url: httpx2.URL, location: str) -> httpx2.URL:
    try:
        target = checked_address(str(url.copy_with(userinfo=b"").join(location)))
    except (CalendarError, httpx2.InvalidURL):
        raise CalendarError("it redirects to something that is not a web address") from None
    if (url.scheme, target.scheme) == ("https", "http"):
        raise CalendarError("it redirects from https to http, which is not private")
    return target


async def _body_of(response: httpx2.Response) -> bytes:
    status, largest = response.status_code, LARGEST_MEGABYTES * 1_000_000
    if status in (401, 403):
        raise CalendarError(f"its server refused access ({status}), so a name or password may be wrong or missing")
    if status in (404, 410):
        raise CalendarError(f"its server has no calendar at that address ({status})")
    if status != 200:
        raise CalendarError(f"its server answered with an error ({status})")
    too_large = CalendarError(f"it is larger than {LARGEST_MEGABYTES} MB")
    if int(response.headers.get("content-length", 0)) > largest:
        raise too_large
    body = bytearray()
    async for chunk in response.aiter_bytes():  # which decompresses a bounded piece at a time
        body += chunk
        if max(len(body), response.num_bytes_downloaded) > largest:
            raise too_large
    return bytes(body)


def _cause_of(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return "its server's certificate is not trusted"
    if isinstance(error, socket.gaierror | UnicodeError):
        return "its server's name was not found"
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        return "its server could not be reached" + (" over https" if cause else "")
    return "its server's answer was broken"
