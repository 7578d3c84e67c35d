"""Gets updates, by long polling or by webhook. Either way Telegram hears that we have one only once it is stored."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from sayso.channels.bodies import read_body
from sayso.channels.chats.http import CALL_SECONDS, CallError, matches, object_in, read
from sayso.channels.chats.inbox import Arrival, Inbox, skipping
from sayso.channels.chats.outbox import Outbox, explained, if_a_bug
from sayso.channels.chats.rate_limit import back_off_seconds, pause
from sayso.channels.telegram.api import Api
from sayso.channels.telegram.updates import WANTED, Numbered, Update
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore

PATH = "/channels/telegram"
_POLL_SECONDS = 25
_IDLE_SECONDS = 0.25
_CONFLICT = 409

logger = logging.getLogger(__name__)


class Intake:
    def __init__(self, deps: Deps, store: AsyncStore, api: Api, outbox: Outbox) -> None:
        self.routes = [Route(PATH, self._webhook, methods=["POST"])] if api.bot.webhook_secret else []
        self._deps = deps
        self._api = api
        self._outbox = outbox
        self._inbox = Inbox(deps, store, outbox)
        self._announced = False
        self._offset: int | None = None

    async def run(self) -> None:
        failures, self._offset = 0, None  # another process may have polled since this one did
        while not (self._announced and self.routes):
            try:
                await (self._poll() if self._announced else self._announce())
                failures = 0
            except Exception as error:
                failures += 1
                conflict = isinstance(error, CallError) and error.code == _CONFLICT
                advice = " Is another program using this bot's token?" * conflict
                cause = explained(error).rstrip(".")
                logger.warning("Cannot hear from Telegram: %s.%s", cause, advice, exc_info=if_a_bug(error))
                asked = error.wait_seconds if isinstance(error, CallError) else 0
                await pause(self._deps.clock, max(asked, back_off_seconds(failures)))

    async def _announce(self) -> None:
        """Tells Telegram which way updates are to come. Those that wait there are kept."""
        if (secret := self._api.bot.webhook_secret) is None:
            await self._api.call("deleteWebhook")
        elif self._deps.public_url:
            webhook = {"url": self._deps.public_url + PATH, "secret_token": secret.get_secret_value()}
            # One connection, since over several a user's messages could overtake each other.
            await self._api.call("setWebhook", webhook | {"allowed_updates": WANTED, "max_connections": 1})
        else:
            logger.warning("Telegram was not told where its webhook is, since public_url is not set.")
        self._announced = True

    async def _poll(self) -> None:
        asking = {"timeout": _POLL_SECONDS, "allowed_updates": WANTED}
        offset = {} if self._offset is None else {"offset": self._offset}
        updates = await self._api.call("getUpdates", asking | offset, seconds=_POLL_SECONDS + CALL_SECONDS)
        # The offset has done its job. Kept, it would delete the lower ids that may follow a quiet week.
        self._offset = None
        await self._take(updates)
        for raw in updates:
            if numbered := read(Numbered, raw):
                self._offset = numbered.update_id + 1
        if self._offset is None:  # so that a server that answers at once is not asked in a tight loop
            await asyncio.sleep(_IDLE_SECONDS)

    async def _webhook(self, request: Request) -> Response:
        secret = self._api.bot.webhook_secret
        if not (secret and matches(request.headers.get("x-telegram-bot-api-secret-token"), secret)):
            return PlainTextResponse("The secret token is wrong.", 401)
        await self._take([object_in(await read_body(request))])
        return Response()

    async def _take(self, raws: Iterable[object]) -> None:
        bursts: dict[str, list[Arrival]] = defaultdict(list)
        taps = []
        for raw in raws:
            if (update := read(Update, raw)) is None:
                logger.warning("An update from Telegram could not be read, and was skipped.")
                continue
            taps += [update.callback_query] if update.callback_query else []
            with skipping("An update from Telegram"):
                if arrival := update.arrival(self._api.bot.id):
                    bursts[arrival.address].append(arrival)
        # Side by side, so that one sender's "stop" does not wait for another's lock.
        await asyncio.gather(*(self._inbox.take(address, partial(self._admit, it)) for address, it in bursts.items()))
        for tap in taps:  # stops the button's spinner
            self._outbox.errand(partial(self._api.call, "answerCallbackQuery", {"callback_query_id": tap.id}))

    def _admit(self, burst: list[Arrival]) -> None:
        for arrival in burst:
            with skipping("An update from Telegram"):
                self._inbox.admit(arrival)
