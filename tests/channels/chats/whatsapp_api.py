"""A strict stand-in for the WhatsApp Cloud API, and the events that people's doings become."""

import hmac
import json

from tests.channels.chats.loopback import RefusedError, Shown, StandIn, units

NUMBER, TOKEN, APP_SECRET, VERIFY_TOKEN = "5550001", "an-access-token", "an-app-secret", "a-verify-token"
BUSINESS_ACCOUNT, APP = "5550002", "5550003"


def refusal(code, status=400):
    return RefusedError(status, {"error": {"code": code, "message": f"Something about {TOKEN}"}})


class WhatsAppApi(StandIn):
    channel = "whatsapp"
    by_webhook = True

    def __init__(self, clock):
        super().__init__(clock)
        self.heard_at = {}
        self.templates = []
        self.subscribed_apps = [APP]
        """None for a token that may not read them."""
        self.late_failures = []
        """Statuses for what was accepted outside the window."""

    @property
    def settings(self):
        secrets = {"access_token": TOKEN, "app_secret": APP_SECRET, "verify_token": VERIFY_TOKEN}
        return {"phone_number_id": NUMBER, "template": "news_waiting", "url": f"{self.url}/v26.0", **secrets}

    def address(self, person):
        return f"US.{person}"

    def message(self, person, kind, content, **fields):
        self.heard_at[person] = self.now
        sender = {"from": f"1555{person}", "from_user_id": self.address(person)}
        return (
            {"id": f"wamid.{next(self.ids)}", "timestamp": str(self.now), "type": kind, kind: content} | sender | fields
        )

    def text(self, person, text, **fields):
        return self.message(person, "text", {"body": text}, **fields)

    def forward(self, person, text):
        return self.text(person, text, context={"forwarded": True})

    def reply(self, person, text):
        return self.text(person, text, context={"id": "wamid.earlier"})

    def edit(self, person, text):
        return self.message(person, "edit", {"message": {"text": {"body": text}}})

    def reaction(self, person):
        return self.message(person, "reaction", {"message_id": "wamid.earlier", "emoji": "👍"})

    def in_a_group(self, person, text):
        return self.text(person, text, group_id="g")

    def voice(self, person):
        return self.message(person, "audio", {"id": "1", "voice": True})

    def pin(self, person, latitude, longitude):
        return self.message(person, "location", {"latitude": latitude, "longitude": longitude})

    def garbled(self, person):
        return self.message(person, "text", ["yes"], timestamp="soon")

    def tap(self, person, action, kind="button_reply"):
        return self.message(person, "interactive", {"type": kind, kind: {"id": action, "title": "Any"}})

    def change(self, person, kind):
        return self.message(person, "system", {"type": kind}, from_user_id=None)

    def failure(self, person, sent, code):
        status = {"id": "wamid.out", "status": "failed", "timestamp": str(self.now), "errors": [{"code": code}]}
        return status | {"recipient_id": f"1555{person}", "biz_opaque_callback_data": sent["biz_opaque_callback_data"]}

    def passing_fault(self):
        return refusal(131056)

    def final_fault(self):
        return refusal(131026)

    def request(self, body, secret=APP_SECRET):
        signature = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
        return {"url": "/channels/whatsapp", "content": body, "headers": {"X-Hub-Signature-256": signature}}

    def requests(self, events, number=NUMBER):
        value = {
            "metadata": {"phone_number_id": number},
            "messages": [event for event in events if "status" not in event],
            "statuses": [event for event in events if "status" in event],
        }
        body = {"object": "whatsapp_business_account", "entry": [{"changes": [{"field": "messages", "value": value}]}]}
        return [self.request(json.dumps(body).encode())]

    async def answer(self, verb, path, headers, body):
        if headers["authorization"] != f"Bearer {TOKEN}":
            raise refusal(190, 401)
        self.calls.append(verb)
        if verb == "GET":
            return self._look_up(path.removeprefix("/v26.0/"))
        sent = json.loads(body)
        self._require(sent["messaging_product"] == "whatsapp" and ("to" in sent) != ("recipient" in sent), "envelope")
        person = int(sent["recipient"].removeprefix("US.") if "recipient" in sent else sent["to"].removeprefix("+1555"))
        self._require(not self.is_too_fast(person, 6, 45) and not self.is_too_fast(None, 1 / 80, 80), "too fast")
        if sent["type"] == "template":
            self.templates.append((person, sent["template"]["name"], sent["template"]["language"]["code"]))
        elif self.now - self.heard_at.get(person, 0) >= 24 * 3600:
            self.late_failures.append(self.failure(person, sent, 131047))
        else:
            await self.show(person, Shown(*self._read(sent["type"], sent[sent["type"]]), sent))
        return {"messages": [{"id": f"wamid.{next(self.ids)}"}]}

    def _look_up(self, path):
        if path == NUMBER:
            return {"id": NUMBER}
        if path == f"{NUMBER}?fields=health_status":
            chain = {"PHONE_NUMBER": NUMBER, "WABA": BUSINESS_ACCOUNT, "BUSINESS": "5550004", "APP": APP}
            entities = [{"entity_type": kind, "id": it, "can_send_message": "AVAILABLE"} for kind, it in chain.items()]
            return {"id": NUMBER, "health_status": {"can_send_message": "AVAILABLE", "entities": entities}}
        if path != f"{BUSINESS_ACCOUNT}/subscribed_apps":
            raise refusal(100)
        if self.subscribed_apps is None:
            raise refusal(200, 403)
        return {"data": [{"whatsapp_business_api_data": {"id": it, "name": "An app"}} for it in self.subscribed_apps]}

    def _read(self, kind, content):
        if kind == "text":
            self._require(content["preview_url"] is False, "links would be fetched")
            return self._within(content["body"], 4096), {}
        action, is_list = content["action"], content["type"] == "list"
        if is_list:
            self._within(action["button"], 20)
            choices = [row for section in action["sections"] for row in section["rows"]]
        else:
            choices = [button["reply"] for button in action["buttons"]]
        for choice in choices:
            self._within(choice["id"], 200)
            self._within(choice["title"], 24 if is_list else 20)
            self._within(choice.get("description", "none"), 72)
        buttons = {choice["id"]: choice["title"] for choice in choices}
        self._require(0 < len(set(buttons.values())) == len(choices) <= (10 if is_list else 3), "too many, or alike")
        return self._within(content["body"]["text"], 4096 if is_list else 1024), buttons

    def _within(self, text, limit):
        self._require(text.strip() and units(text) <= limit, f"empty, or over {limit}: {text[:40]}")
        return text

    def _require(self, holds, what):
        if not holds:
            self.violations.append(what)
            raise refusal(131009)
