"""Redacts card numbers, private addresses, links to bookings and keys, so that the log never holds one."""

import re
from urllib.parse import unquote

HIDDEN = "[hidden]"

_CARD_LIKE = re.compile(r"(?<![+\w])(?<![0-9][ -])[2-6](?:[ -]?[0-9]){14,15}(?!\w)")
_PRIVATE_ADDRESS = re.compile(
    r"""
    webcals?:// | caldavs?://
    | ://[^/:]{1,200}:[^/]{1,200}@  # a password
    | \.(?:ics|ical|ifb)(?![a-z0-9])
    | caldav[\w-]{0,20}\. | /caldav/ | /dav/calendars/ | \.php/(?:cal)?dav/ | /owa/calendar/ | /calendar/ical/
    | \.icloud\.com/published/ | /(?:ics|ical|icalendar|icalfeed)(?:\?|/[\w/-]{0,80}?\w{16})
    | [?&]\w{1,20}=(?:ics|ical)(?!\w)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_UUID = r"[A-Za-z0-9]{8,12}(?:-[A-Za-z0-9]{4}){3}-[A-Za-z0-9]{12}"
_BOOKING_LINK = re.compile(
    rf"""
    (?i: /(?:bookings?|booking-successful|reschedule|cancel|video|payment)/ | [?&](?:booking|reschedule)?_?uid= )
    (?: {_UUID} | (?![a-z]+\b|[0-9]+\b)[A-Za-z0-9]{{20,}} )  # a token, and not a word or a number
    """,
    re.VERBOSE,
)
_KEY_LIKE = re.compile(
    rf"""
    (?<![\w/=-])[a-z]{{2,10}}_(?:(?:live|test)_[\w-]{{16,}}|[A-Za-z0-9]{{32,}})
    | (?<![a-z0-9])(?:sand|sandbox|prod|live|test)_{_UUID}  # after any other prefix, a UUID is likely an id
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def without_secrets(text: str) -> str:
    return without_card_numbers(without_keys(without_booking_links(without_private_addresses(text))))


def without_private_addresses(text: str) -> str:
    """Hide each address that is plainly a calendar's, or has a password in it."""
    return re.sub(r"\S+", lambda word: HIDDEN if "/" in word[0] and _PRIVATE_ADDRESS.search(word[0]) else word[0], text)


def without_booking_links(text: str) -> str:
    """Hide each link that has a booking's token in it, since whoever holds that can move or cancel the booking."""
    return re.sub(r"\S+", lambda word: HIDDEN if _BOOKING_LINK.search(unquote(word[0])) else word[0], text)


def without_keys(text: str) -> str:
    """Hide each word that has the usual shape of an API key: a short prefix, an underscore and a long token."""
    return _KEY_LIKE.sub(HIDDEN, text)


def without_card_numbers(text: str) -> str:
    return _CARD_LIKE.sub(_redacted, text)


def _redacted(match: re.Match[str]) -> str:
    """Mask all but the last four digits of a number that passes the Luhn check. Any other is returned unchanged."""
    digits = re.sub(r"\D", "", match[0])
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return f"[card ending {digits[-4:]}]" if sum(doubled) % 10 == 0 else match[0]
