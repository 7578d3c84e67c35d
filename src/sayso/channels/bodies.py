"""Reads a request's body from anyone at all, within limits."""

import asyncio

from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive

LARGEST_WEBHOOK_BYTES = 4_000_000
_PATIENCE_SECONDS = 20


class BodyError(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


async def read_body(request: Request, limit: int = LARGEST_WEBHOOK_BYTES) -> bytes:
    too_large = BodyError(413, f"The body is over {limit:,} bytes.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and (len(declared) > 15 or int(declared) > limit):
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise BodyError(408, "The body did not arrive.") from None
    return bytes(body)


def replaying(body: bytes, receive: Receive) -> Receive:
    """Let another application read a body that has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
