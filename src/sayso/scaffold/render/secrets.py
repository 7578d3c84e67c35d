"""Replies about what a user hands over in secret: their calendar's address, and their own keys. None quotes one."""

from collections.abc import Sequence

from sayso.core.conversation import Conversation
from sayso.core.entries import SecretKind
from sayso.core.messages import Message
from sayso.scaffold.deps import Provider
from sayso.scaffold.render.text import error, lines, plain

NOT_A_KEY = error("That is not a key: a key is up to 500 letters, digits and signs, with no spaces. Nothing was saved.")
_CHAT_APPS = {"telegram": "Telegram", "whatsapp": "WhatsApp"}
_STRAYS: dict[SecretKind, str] = {
    "address": (
        "That message had what looks like a private address in it, so I hid the address and did nothing."
        " To have me check your calendar for clashes, send /calendar ADDRESS."
    ),
    "key": (
        "That message had what looks like a key in it, so I hid the key and did nothing."
        " To give me your own key for a provider, send /key PROVIDER KEY."
        " A key that sets up a provider goes in Sayso's settings, and never in the chat."
    ),
    "booking link": (
        "That message had what looks like a private link to a booking, so I hid the link and did nothing."
        " If I made that booking, tell me what you want without the link. If not, open the link yourself."
    ),
}


def stray(kind: SecretKind) -> Message:
    return error(_STRAYS[kind])


def send_again(command: str) -> Message:
    """Answer a command that was forwarded, or waited so long that its secret has expired."""
    return error(f"I didn't keep that. Send {command} again, as a new message of your own.")


def with_reminder_to_delete(message: Message, chat: Conversation) -> Message:
    """Add that a chat app has its own copy of the secret, if it came by one."""
    if app := _CHAT_APPS.get(chat.channel or ""):
        return message.but(body=lines(message.body, f"Your message stays in {app}'s history, so delete it there."))
    return message


def keys(providers: Sequence[Provider], given: Sequence[Provider]) -> Message:
    """Say how the user stands at each provider that takes a key of theirs."""
    each = [
        f"I have your {it.adapter.title} key. /key {it.adapter.name} off drops it."
        if it in given
        else f"/key {it.adapter.name} KEY gives me your own {it.adapter.title} key. {it.adapter.own_key}"
        for it in providers
    ]
    return plain(lines(*each) or "No provider here takes a key of yours.")


def no_such_provider(providers: Sequence[Provider], given: Sequence[Provider]) -> Message:
    lead = "Nothing was saved: name the provider first, and then the key." if providers else "Nothing was saved."
    return error(lines(lead, keys(providers, given).body))


def key_refused(provider: Provider) -> Message:
    return error(f"{provider.adapter.title} refused that key, so I haven't saved it.")


def key_saved(provider: Provider, *, is_unproven: bool) -> Message:
    title, name = provider.adapter.title, provider.adapter.name
    saved = f"I've saved your {title} key, and will send it only to {title}. /key {name} off drops it."
    return plain(lines(saved, f"I couldn't check it with {title} just now." if is_unproven else None))


def key_dropped(provider: Provider) -> Message:
    return plain(f"I no longer have a {provider.adapter.title} key of yours.")
