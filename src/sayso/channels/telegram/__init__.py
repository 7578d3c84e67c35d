"""The Telegram Bot API, by long polling or by webhook."""

import re
from urllib.parse import urlsplit

from sayso.channels.chats.http import CallError
from sayso.channels.chats.outbox import Outbox
from sayso.channels.serving import Courier, Service
from sayso.channels.telegram.api import Api, Bot
from sayso.channels.telegram.intake import Intake
from sayso.channels.telegram.sending import Telegram
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore

__all__ = ["Bot", "check", "service", "username"]

_WEBHOOK_PORTS = (None, 443, 80, 88, 8443)


def service(deps: Deps, store: AsyncStore, settings: Bot) -> Service:
    api = Api(deps.client, settings)
    outbox = Outbox(deps, store, Telegram(api))
    intake = Intake(deps, store, api, outbox)
    return Service(intake.routes, outbox.running, Courier(outbox.platform.name, outbox.deliver, intake.run))


async def check(deps: Deps, settings: Bot) -> str | None:
    """What is wrong and how to fix it, if anything is. It changes nothing."""
    try:
        await Api(deps.client, settings).call("getMe")
    except CallError as error:
        if error.code in (401, 404):
            return "Telegram does not accept channels.telegram.token: copy it again from @BotFather."
        return f"{error}: check the network, and channels.telegram.url."
    public = urlsplit(deps.public_url or "")
    if settings.webhook_secret and not (public.scheme == "https" and public.port in _WEBHOOK_PORTS):
        return (
            "Telegram's webhook needs an https:// public_url on port 443, 80, 88 or 8443:"
            " set one, or remove webhook_secret to poll instead."
        )
    return None


async def username(deps: Deps, settings: Bot) -> str | None:
    """Return the name in the bot's t.me link, or None if Telegram does not give one."""
    try:
        name = (await Api(deps.client, settings).call("getMe"))["username"]
        return name if re.fullmatch(r"[A-Za-z0-9_]{1,64}", name) else None
    except (CallError, LookupError, TypeError):
        return None
