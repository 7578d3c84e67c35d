"""Sets up a Telegram bot."""

import asyncio
from typing import Any

from sayso.channels.telegram import Bot
from sayso.cli.init.session import Session
from sayso.service import trying
from sayso.service.doctor import Finding
from sayso.service.settings.validation import validated

NAME = "telegram"

_PATH = ("channels", NAME)
_SOURCE = "In Telegram, send /newbot to @BotFather, which answers with a token. Give Sayso a bot of its own."


def ask(session: Session) -> None:
    session.begin("Telegram", "Talk to Sayso from your phone, while sayso serve runs. It needs no public address.")
    if session.wants("Telegram", is_set_up="token" in session.files.table(*_PATH)):
        set_up(session)


def set_up(session: Session) -> None:
    stored, names = session.files.table(*_PATH), dict[str, str | None]()

    def gather() -> dict[str, Any]:
        token = session.needed_key("The bot's token", _SOURCE, "TELEGRAM_TOKEN", str(stored.get("token", "")))
        values = {"token": token, "url": session.urls.get(NAME, stored.get("url"))}
        _bot(stored | values)
        return values

    def check(values: dict[str, Any]) -> list[Finding]:
        findings, names[values["token"]] = asyncio.run(trying.bot(_bot(stored | values)))
        return findings

    values = session.settle(gather, check)
    session.files.set_table(_PATH, values)
    session.bot = names.get(values["token"]) or ""
    session.saved("Telegram")


def _bot(table: dict[str, Any]) -> Bot:
    given = {name: value for name, value in table.items() if value is not None}
    return validated(Bot, given, within=".".join(_PATH), called={"token": "The bot's token", "url": "Its address"})
