"""A bot's settings and its calls. The token is part of every URL, so no URL leaves this file."""

import logging
import re
from collections.abc import Mapping
from typing import Annotated, Any

import httpx2
from pydantic import Field, SecretStr

from sayso.channels.chats.http import CALL_SECONDS, CallError, Schema, answer_to, read
from sayso.channels.chats.settings import shaped
from sayso.core.text import one_line
from sayso.kit import BaseUrl, Frozen

_TOKEN_IN_A_URL = re.compile(r"/bot[0-9]+:[\w-]+")
_LONGEST_WAIT_SECONDS = 86_400
_LONGEST_DESCRIPTION = 200
_FINAL = (400, 403)  # any other, a revoked token included, can be put right while the message waits


class Bot(Frozen):
    token: Annotated[SecretStr, shaped(r"[0-9]{1,20}:[A-Za-z0-9_-]+", "as @BotFather gave it: digits, a colon, a key")]
    webhook_secret: (
        Annotated[SecretStr, shaped(r"[A-Za-z0-9_-]{16,256}", "16 to 256 letters, digits, _ or -")] | None
    ) = None
    """With one, updates come by webhook. Without, they are polled for."""
    url: BaseUrl = "https://api.telegram.org"

    @property
    def id(self) -> str:
        return self.token.get_secret_value().partition(":")[0]


class _Advice(Schema):
    retry_after: float = Field(0, ge=0)


class _Answer(Schema):
    ok: bool
    result: Any = None
    error_code: int | None = None
    description: str = ""
    parameters: _Advice = _Advice.model_construct()


class Api:
    def __init__(self, client: httpx2.AsyncClient, bot: Bot) -> None:
        self.bot = bot
        self._client = client
        logging.getLogger("httpx2").addFilter(_hide_tokens)  # it logs each request's URL

    async def call(
        self,
        method: str,
        fields: Mapping[str, Any] | None = None,
        *,
        document: tuple[str, bytes, str] | None = None,
        seconds: float = CALL_SECONDS,
    ) -> Any:
        token = self.bot.token.get_secret_value()
        body: dict[str, Any] = {"data": fields, "files": {"document": document}} if document else {"json": fields or {}}
        request = self._client.post(f"{self.bot.url}/bot{token}/{method}", **body)
        status, raw = await answer_to(request, "Telegram", seconds)
        if (answer := read(_Answer, raw)) is None:
            raise CallError(f"Telegram's answer could not be read (HTTP {status})", passing=True)
        if answer.ok:
            return answer.result
        code = answer.error_code or status
        words = one_line(answer.description).replace(token.partition(":")[2], "…")[:_LONGEST_DESCRIPTION]
        wait = min(answer.parameters.retry_after, _LONGEST_WAIT_SECONDS)
        raise CallError(f"Telegram answered {code} ({words})", passing=code not in _FINAL, code=code, wait_seconds=wait)


def _hide_tokens(record: logging.LogRecord) -> bool:
    hidden, found = _TOKEN_IN_A_URL.subn("/bot…", record.getMessage())
    if found:
        record.msg, record.args = hidden, None
    return True
