"""Ids in OTAIP's form: a prefix, the time in base 36, and a random part, so that processes need not agree on one."""

import secrets
import string
import time

_DIGITS = string.digits + string.ascii_lowercase


def session_id() -> str:
    return _new("sess", 6)


def event_id() -> str:
    return _new("evt", 10)


def _new(prefix: str, random_digits: int) -> str:
    random = _base_36(secrets.randbelow(36**random_digits)).zfill(random_digits)
    return f"{prefix}_{_base_36(time.time_ns() // 1_000_000)}_{random}"


def _base_36(number: int) -> str:
    rest, last = divmod(number, 36)
    return (_base_36(rest) if rest else "") + _DIGITS[last]
