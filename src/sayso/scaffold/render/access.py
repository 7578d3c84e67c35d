"""The replies about signing in to the web app, and about the assistants that a user has connected."""

from collections.abc import Sequence
from datetime import timedelta

from sayso.core.host_connections import HostConnection
from sayso.core.message_parts import Row
from sayso.core.messages import Kind, Message
from sayso.kit import describe_time
from sayso.scaffold.render.text import error, listed, notice

SIGN_IN = notice("Here is a link that signs a browser in as you. Your conversation stays here.").but(signs_in=True)
NO_WEB_ADDRESS = error("For you to sign in, whoever runs Sayso must first give it a public web address.")


def sign_in_elsewhere(user: str) -> Message:
    return error(
        "I send a sign-in link only to a messaging app. Ask whoever runs Sayso for an invitation."
        f" If that is you, run: sayso user invite {user}"
    )


def with_the_link(message: Message, link: str, life: timedelta) -> Message:
    """Add the link to a reply that is on its way out. The reply in the log has none."""
    warning = f"It works once, within {life.seconds // 60} minutes. Whoever has it can confirm your cards"
    return message.but(body=f"{message.body}\n{link}\n{warning}, so give it to nobody, not even an assistant.")


def connections(each: Sequence[HostConnection], zone: str) -> Message:
    if not each:
        return notice("No assistant is connected.")
    rows = (Row(label=it.id, text=f"{_named(it)}, since {describe_time(it.allowed_at, zone)}") for it in each)
    footer = f"To end one, send /disconnect and its code, as in /disconnect {each[0].id}. Or send /disconnect all."
    return Message(kind=Kind.NOTICE, title="Connected assistants", rows=tuple(rows), footer=footer)


def not_a_connection(each: Sequence[HostConnection], zone: str) -> Message:
    message = connections(each, zone)
    return message.but(body="Say which, by one of these codes. Nothing was disconnected.") if each else message


def disconnected(each: Sequence[HostConnection]) -> Message:
    return notice(f"Disconnected {listed([_named(it) for it in each])}. Your bookings are as they were.")


def _named(connection: HostConnection) -> str:
    request = connection.request
    return f"“{request.name}” {'on your own device' if request.is_on_this_device else f'at {request.site}'}"
