"""The WhatsApp Cloud API."""

from sayso.channels.chats.http import CallError
from sayso.channels.chats.outbox import Outbox
from sayso.channels.serving import Courier, Service
from sayso.channels.whatsapp.api import BAD_TOKEN, NO_PERMISSION, Api, Number, Subscription
from sayso.channels.whatsapp.intake import Intake
from sayso.channels.whatsapp.sending import WhatsApp
from sayso.channels.whatsapp.webhook import PATH, route
from sayso.scaffold.deps import Deps
from sayso.store import AsyncStore

__all__ = ["Number", "check", "service", "subscription"]


def service(deps: Deps, store: AsyncStore, settings: Number) -> Service:
    outbox = Outbox(deps, store, WhatsApp(deps, store, Api(deps.client, settings)))
    webhook = route(settings, Intake(deps, store, settings, outbox))
    return Service([webhook], outbox.running, Courier(outbox.platform.name, outbox.deliver))


async def check(deps: Deps, settings: Number) -> str | None:
    """What is wrong and how to fix it, if anything is. It changes nothing."""
    try:
        await Api(deps.client, settings).look_up_the_number()
    except CallError as error:
        if error.code in BAD_TOKEN:
            return "WhatsApp does not accept channels.whatsapp.access_token: make a system user's token that lasts."
        if error.code in NO_PERMISSION:
            return f"{error}: give it whatsapp_business_messaging and whatsapp_business_management, for that number."
        if error.code is None:
            return f"{error}: check the network, and channels.whatsapp.url."
        return f"{error}: check channels.whatsapp.phone_number_id, and that the token may use that number."
    if not (deps.public_url or "").startswith("https://"):
        return f"WhatsApp needs an https:// public_url: set one, and give Meta that address followed by {PATH}."
    if settings.template is None:
        return "A user who has been quiet for a day gets no news: set channels.whatsapp.template to an approved one."
    return None


async def subscription(deps: Deps, settings: Number) -> Subscription | None:
    """Find whether Meta will send us the number's messages. Return None if it does not say."""
    try:
        return await Api(deps.client, settings).subscription()
    except CallError:
        return None
