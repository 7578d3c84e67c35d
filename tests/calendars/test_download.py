"""Where a calendar's address may lead, and how much may come back. Every name and server here is played."""

import asyncio
import gzip
import logging
import socket
import ssl
from base64 import b64encode
from datetime import datetime

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sayso.calendars.download import Downloader
from sayso.calendars.errors import CalendarError

PUBLIC, OTHER = "93.184.216.34", "93.184.216.35"
NAMES = {"cal.example": [PUBLIC], "other.example": [OTHER], "inside.example": [PUBLIC, "10.0.0.7"]}


class Web:
    def __init__(self, *answers):
        self.answers, self.requests = list(answers), []

    async def resolve(self, host):
        if host.endswith(".example") and host not in NAMES:
            raise socket.gaierror
        return NAMES.get(host, [host])

    async def handle(self, request):
        self.requests.append(request)
        answer = self.answers.pop(0) if self.answers else httpx2.Response(200, content=b"the file")
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def get(self, address, **settings):
        settings = {"resolve": self.resolve} | settings
        return await Downloader(transport=lambda: httpx2.MockTransport(self.handle), **settings).get(address)


def redirect(to):
    return httpx2.Response(302, headers={"location": to})


def streamed(chunks, **headers):
    return httpx2.Response(200, content=chunks(), headers=headers)


@pytest.mark.parametrize("start", ["https://", "webcal://", "WEBCALS://", ""])
async def test_the_connection_is_to_the_address_that_was_checked_under_the_hosts_own_name(start, caplog):
    caplog.set_level(logging.DEBUG)
    web = Web()
    assert await web.get(f"{start}cal.example/a%40b/S3cr3t.ics?x=1") == b"the file"
    [request] = web.requests
    assert str(request.url) == f"https://{PUBLIC}/a%40b/S3cr3t.ics?x=1"
    assert request.headers["host"] == request.extensions["sni_hostname"] == "cal.example"
    assert "S3cr3t" not in caplog.text


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"),
        *("[::1]", "[fe80::1]", "[fd00::1]", "[::ffff:10.0.0.1]", "[64:ff9b::a00:1]", "[2002:a00:1::]", "[::a00:1]"),
        "inside.example",
    ],
)
async def test_a_private_network_is_reached_neither_directly_nor_by_redirect_unless_allowed(host):
    web = Web(redirect(f"http://{host}/a.ics"))
    for address in (f"http://{host}/a.ics", "http://cal.example/a.ics"):
        with pytest.raises(CalendarError, match="private network"):
            await web.get(address)
    assert [it.url.host for it in web.requests] == [PUBLIC]
    assert await web.get(f"http://{host}/a.ics", allow_private=True) == b"the file"


async def test_a_name_that_turns_private_between_requests_is_refused():
    answers, web = [["127.0.0.1"], [PUBLIC]], Web(redirect("/b.ics"))

    async def rebinding(_):
        return answers.pop()

    with pytest.raises(CalendarError, match="private network"):
        await web.get("https://cal.example/a.ics", resolve=rebinding)
    assert len(web.requests) == 1


async def test_a_hosts_next_address_is_tried_if_one_is_down():
    async def both(_):
        return [PUBLIC, OTHER]

    web = Web(httpx2.ConnectError("refused"))
    assert await web.get("https://cal.example/a.ics", resolve=both) == b"the file"
    assert web.requests[-1].url.host == OTHER


async def test_a_password_goes_only_to_the_server_that_was_named():
    hops = ("https://cal.example/b", "/c", "https://cal.example:8443/d", "https://other.example/e")
    web = Web(*map(redirect, hops))
    await web.get("http://ana@example.org:p%2Fss@cal.example/a")
    basic = "Basic " + b64encode(b"ana@example.org:p/ss").decode()
    assert [it.headers.get("authorization") for it in web.requests] == [basic, basic, basic, None, None]


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([httpx2.Response(401)], "refused access"),
        ([httpx2.Response(404)], "no calendar at that address"),
        ([httpx2.Response(503)], r"an error \(503\)"),
        ([httpx2.ConnectError("S3cr3t")], "could not be reached"),
        ([httpx2.RemoteProtocolError("S3cr3t")], "answer was broken"),
        ([redirect("/again")] * 6, "more than 5 times"),
        ([redirect("file:///tmp/a.ics")], "not a web address"),
        ([redirect("http://cal.example/a.ics")], "https to http"),
        ([redirect("https://gone.example/a.ics")], "name was not found"),
        ([httpx2.Response(200, headers={"content-length": "20000001"})], "larger than 20 MB"),
    ],
)
async def test_a_failure_names_its_cause_and_not_the_address(answers, cause):
    with pytest.raises(CalendarError, match=cause) as raised:
        await Web(*answers).get("https://cal.example/S3cr3t.ics")
    assert "S3cr3t" not in str(raised.value)


@pytest.mark.parametrize(
    "address", ["work", "file:///tmp/a.ics", "ftp://cal.example/a", "https://", "https://a:b/c@cal.example/", "a.b/c d"]
)
async def test_what_is_no_web_address_is_refused_unsent(address):
    with pytest.raises(CalendarError, match="not one whole"):
        await Web().get(address)


async def test_size_is_limited_after_decompression():
    async def small():
        yield gzip.compress(b" " * 21_000_000, 1)

    with pytest.raises(CalendarError, match="larger than 20 MB"):
        await Web(streamed(small, **{"content-encoding": "gzip"})).get("https://cal.example/a.ics")


async def test_an_answer_that_trickles_for_ever_is_given_up():
    async def trickle():
        while True:
            yield b" "
            await asyncio.sleep(0.001)

    with pytest.raises(CalendarError, match="seconds to download"):
        await Web(streamed(trickle)).get("https://cal.example/a.ics", timeout_seconds=0.05)


def certificate_for(host):
    """Return a self-signed certificate and its key, as PEM."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={host}")
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2120, 1, 1))
    signed = unsigned.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return signed.public_bytes(pem) + secret


async def test_a_certificate_is_checked_against_the_name_though_the_connection_is_to_an_ip_address(tmp_path):
    (pem := tmp_path / "pem").write_bytes(certificate_for("cal.example"))
    serving, trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    serving.load_cert_chain(pem)
    trusting.load_verify_locations(pem)

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nthe file")
        writer.close()

    async def here(_):
        return ["127.0.0.1"]

    downloader = Downloader(
        transport=lambda: httpx2.AsyncHTTPTransport(verify=trusting), resolve=here, allow_private=True
    )
    async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=serving) as server:
        port = server.sockets[0].getsockname()[1]
        assert await downloader.get(f"webcal://cal.example:{port}/a.ics") == b"the file"
        with pytest.raises(CalendarError, match="certificate is not trusted"):
            await downloader.get(f"https://other.example:{port}/a.ics")
