"""A body is JSON, compressed if it is long, and then encrypted."""

import zlib

import pytest

from sayso.core.entries import PlanOpened
from sayso.core.errors import UnreadableError
from sayso.store.keys import Key
from sayso.store.sealing import seal, unseal

KEY = Key(bytes(32))
SHORT, LONG = (PlanOpened(plan="pl_A", intent="Get me home. " * times) for times in (1, 30))


def test_a_short_body_is_stored_as_it_is_and_a_long_one_as_a_zlib_stream():
    short, long = (KEY.open(seal(fact, KEY, "here"), "here") for fact in (SHORT, LONG))
    assert [short.decode(), zlib.decompress(long).decode()] == [SHORT.model_dump_json(), LONG.model_dump_json()]


def test_a_long_body_is_read_whether_or_not_it_was_compressed():
    body = LONG.model_dump_json().encode()
    assert [unseal(sealed, KEY, "here") for sealed in (seal(LONG, KEY, "here"), KEY.seal(body, "here"))] == [body, body]


def test_a_body_in_an_unknown_format_is_called_that():
    with pytest.raises(UnreadableError, match="Cannot read entry 7: it is in a format"):
        unseal(KEY.seal(b"\x01later", "entry 7"), KEY, "entry 7")
