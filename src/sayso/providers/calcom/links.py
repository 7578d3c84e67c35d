"""Reads whose page a link is, and which. Nothing else is taken from it, and it is never fetched."""

import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from sayso.kit import Failure, Refusal

_HOST = re.compile(r"(?:(?:www|app)\.|(?P<organization>[a-z0-9-]{1,63})\.)?cal\.com\.?")
_NAME = re.compile(r"\w[\w.-]{0,199}")
_OF_A_BOOKING = ("booking", "bookings", "reschedule", "cancel", "video", "payment")
_OF_ANOTHER_KIND = ("d", "forms", "router")


@dataclass(frozen=True)
class Link:
    owner: str
    slug: str | None = None
    organization: str | None = None
    is_team: bool = False

    @property
    def url(self) -> str:
        return f"https://{self}"

    def __str__(self) -> str:
        host = f"{self.organization}.cal.com" if self.organization else "cal.com"
        return "/".join(filter(None, (host, "team" if self.is_team else None, self.owner, self.slug)))


def read(url: str) -> Link:
    host, path = "", ""
    with suppress(ValueError):
        parts = urlsplit(url)
        host, path = parts.hostname or "", parts.path
    if not (ours := _HOST.fullmatch(host)):
        raise unusable(f"I can book only pages at cal.com, and that link leads to {host[:80] or 'no site'}")
    names = [unquote(it).lower() for it in path.split("/") if it]
    if is_team := names[:1] == ["team"]:
        del names[0]
    if names[2:] == ["embed"]:
        del names[2]
    if len(names) > 1 and names[0] in _OF_A_BOOKING:
        raise unusable("That link is to a booking that has already been made, and not to a booking page")
    if names and (names[0] in _OF_ANOTHER_KIND or "+" in names[0]):
        raise unusable("I can't read Cal.com's private links, forms or group links, so open that one yourself")
    if len(names) not in (1, 2) or not all(map(_NAME.fullmatch, names)):
        raise unusable("That link is not to a booking page, which looks like https://cal.com/NAME/MEETING")
    return Link(names[0], names[1] if len(names) > 1 else None, ours["organization"], is_team)


def unusable(sentence: str) -> Refusal:
    return Refusal(Failure.UNSERVED, sentence)
