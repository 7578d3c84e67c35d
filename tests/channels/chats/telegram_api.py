"""A strict stand-in for the Telegram Bot API, and the updates that people's doings become."""

import asyncio
import email
import json

from tests.channels.chats.loopback import RefusedError, Shown, StandIn, units

TOKEN = "4242:not-a-real-TOKEN_at_all"
SECRET = "a-secret-for-the-webhook"


def refusal(code, description, **parameters):
    return RefusedError(code, {"ok": False, "error_code": code, "description": description, "parameters": parameters})


class TelegramApi(StandIn):
    channel = "telegram"

    def __init__(self, clock, *, by_webhook):
        super().__init__(clock)
        self.by_webhook = by_webhook
        self.webhook = None if by_webhook else {"url": "https://left-over.example"}
        self.waiting = []
        self.files, self.answered, self.poll_faults = [], [], []
        self.holds_a_poll = False
        self._poller = None
        self._stirred = asyncio.Event()

    @property
    def settings(self):
        return {"token": TOKEN, "url": self.url} | ({"webhook_secret": SECRET} if self.by_webhook else {})

    def address(self, person):
        return str(person)

    def message(self, person, **fields):
        chat = {"id": person, "type": "private"}
        message = {"message_id": 1, "from": {"id": person, "is_bot": False}, "chat": chat, "date": self.now}
        return {"update_id": next(self.ids), "message": message | fields}

    def text(self, person, text):
        return self.message(person, text=text)

    def forward(self, person, text):
        return self.message(person, text=text, forward_origin={"type": "hidden_user", "date": 1})

    def reply(self, person, text):
        return self.message(person, text=text, reply_to_message={"message_id": 1})

    def edit(self, person, text):
        return {"update_id": next(self.ids), "edited_message": self.text(person, text)["message"]}

    def reaction(self, person):
        reaction = {"user": {"id": person}, "new_reaction": [{"type": "emoji", "emoji": "👍"}]}
        return {"update_id": next(self.ids), "message_reaction": reaction}

    def in_a_group(self, person, text):
        return self.message(person, text=text, chat={"id": -5, "type": "group"})

    def voice(self, person):
        return self.message(person, voice={"file_id": "v"})

    def pin(self, person, latitude, longitude):
        return self.message(person, location={"latitude": latitude, "longitude": longitude})

    def garbled(self, person):
        return self.message(person, date="soon", text=["yes"])

    def tap(self, person, action):
        number = next(self.ids)
        return {"update_id": number, "callback_query": {"id": f"q{number}", "from": {"id": person}, "data": action}}

    def passing_fault(self):
        return refusal(502, "Bad Gateway")

    def final_fault(self):
        return refusal(403, "Forbidden: bot was blocked by the user")

    def request(self, body, secret=SECRET):
        return {"url": "/channels/telegram", "content": body, "headers": {"X-Telegram-Bot-Api-Secret-Token": secret}}

    def requests(self, updates):
        return [self.request(json.dumps(update).encode()) for update in updates]

    def queue(self, *updates):
        self.waiting += updates
        self.holds_a_poll = False
        self._stirred.set()

    async def answer(self, _verb, path, headers, body):
        _, bot, method = path.split("/")
        if bot != f"bot{TOKEN}":
            raise refusal(401, f"Unauthorized at {path}")
        self.calls.append(method)
        if headers["content-type"].startswith("multipart/"):
            form = email.message_from_bytes(f"Content-Type: {headers['content-type']}\r\n\r\n".encode() + body)
            fields = {it.get_param("name", header="content-disposition"): it.get_payload() for it in form.get_payload()}
        else:
            fields = json.loads(body)
        return {"ok": True, "result": await getattr(self, f"_{method}")(**fields)}

    def _require(self, holds, what, code=400):
        if not holds:
            self.violations.append(what)
            raise refusal(code, what)

    def _count(self, chat):
        self._require(not self.is_too_fast(chat, 1, 3) and not self.is_too_fast(None, 1 / 30, 30), "too fast", 429)

    async def _getMe(self):
        return {"id": 4242, "is_bot": True, "first_name": "Sample", "username": "sample_bot"}

    async def _setWebhook(self, **webhook):
        self._require(webhook["url"].startswith("https://"), "a webhook must be HTTPS")
        self.webhook = webhook

    async def _deleteWebhook(self):
        self.webhook = None

    async def _getUpdates(self, timeout, allowed_updates, offset=0):
        self._require(0 < timeout <= 50 and "callback_query" in allowed_updates, "a bad poll")
        self._require(self.webhook is None, "a webhook is set", 409)
        if self.poll_faults:
            raise self.poll_faults.pop(0)
        self.waiting = [update for update in self.waiting if update.get("update_id", 0) >= offset]
        self._poller = me = object()
        if not self.waiting:
            self._stirred.clear()
            self.holds_a_poll = True
            await self._stirred.wait()
        if self._poller is not me:
            raise refusal(409, "Conflict: another poll took over")
        return self.waiting[:100]

    async def _sendMessage(self, chat_id, text, link_preview_options, reply_markup=None, entities=()):
        buttons = [button for row in reply_markup["inline_keyboard"] for button in row] if reply_markup else []
        self._require(text.strip() and units(text) <= 4096, "the text is empty or too long")
        self._require(link_preview_options == {"is_disabled": True}, "links would be fetched")
        self._require(len(buttons) <= 100, "too many buttons")
        self._require(all(it["text"] and 1 <= len(it["callback_data"].encode()) <= 64 for it in buttons), "bad button")
        spans = [(it["offset"], it["offset"] + it["length"]) for it in entities]
        self._require(all(0 <= start < end <= units(text) for start, end in spans), "an entity is outside the text")
        self._count(chat_id)
        await self.show(chat_id, Shown(text, {it["callback_data"]: it["text"] for it in buttons}, {}))

    async def _sendDocument(self, chat_id, document, disable_notification):
        self._count(int(chat_id))
        self.files.append((int(chat_id), document))

    async def _answerCallbackQuery(self, callback_query_id):
        self.answered.append(callback_query_id)
        raise refusal(400, "Bad Request: query is too old")
