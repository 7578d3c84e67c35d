"""Turns a failed call to a model into a `ReasonerError` that quotes the server, less secrets."""

import os
import re
from collections.abc import Collection

from pydantic_ai import exceptions

from sayso.agent.reasoner import ContextError, ReasonerError
from sayso.core.text import cut, one_line

_TRANSIENT_STATUSES = frozenset({408, 409, 429})
_STATUS_HINTS = {401: "check its key", 403: "check its key", 404: "check its name"}
_OVERFLOW = re.compile(r"(longer than|exceeds?) the (available )?context", re.IGNORECASE)  # Ollama and llama.cpp
_MAX_CHARACTERS_READ = 5000
_MAX_CHARACTERS_QUOTED = 300

_STRUCK = "[secret]"
_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
_MIN_SECRET_CHARACTERS = 6  # a shorter value, such as "true", is a switch
_LOOKS_SECRET = re.compile(
    r"""(?ix)
      (?<=://) [^\s/]+ (?=@)                                       # a URL's user and password
    | (?<=\?) [\w.-]+ = [^\s"']+                                   # a URL's query
    | (?<=bearer\ ) (?= \S*\d ) [\w.~+/=-]{8,}
    | (?: (?<=key=) | (?<=token=) | (?<=secret=) | (?<=password=) ) [^\s"',]+
    | (?<![\w-]) (?: sk-|gsk_|hf_|xai-|AIza ) [\w*.-]{4,} [\w*]    # the start of a well-known kind of key
    | (?<![\w-]) [\w-]+ \*{3,} [\w-]*                              # a key that the server half masked
    | (?<![\w-]) (?: [0-9a-f]{4,12}- ){4} [0-9a-f]{12}             # a UUID
    | (?<![\w-]) (?= [\w-]*\d ) [\w-]*? [a-z0-9]{16} [\w+/=-]*     # a longer run than any word or model's name has
    """
)


class TransientError(ReasonerError):
    """The call failed in a way that another try may fix."""


def error_for(error: exceptions.ModelAPIError, secrets: Collection[str]) -> ReasonerError:
    words = _words_in(error.body)
    is_rejected = isinstance(error, exceptions.ModelRequestRejectedError)
    said = _quotable(words or (error.message if is_rejected and error.body is None else ""), secrets)
    if isinstance(error, exceptions.ModelContextWindowExceededError) or _OVERFLOW.search(words):
        return ContextError(said=said)
    if isinstance(error, exceptions.ModelHTTPError):
        status = error.status_code
        is_out_of_credit = isinstance(error, exceptions.ModelQuotaExceededError)
        may_pass = (status in _TRANSIENT_STATUSES or status >= 500) and not is_out_of_credit
        kind = TransientError if may_pass else ReasonerError
        hint = ": ".join(filter(None, (f"HTTP {status}", _STATUS_HINTS.get(status))))
        return kind("is having trouble" if may_pass else "refused the request", hint=hint, said=said)
    if is_rejected:
        return ReasonerError("refused the request", said=said)
    if isinstance(error, exceptions.UnexpectedModelBehavior):
        return TransientError("gave an answer that could not be read", said=said)
    return TransientError("could not be reached, or broke off", said=said)


def _words_in(body: object) -> str:
    """Find the message in an error's body. Servers nest it in different ways, and a proxy's web page has none."""
    if isinstance(body, dict):
        names = ("error", "Error", "message", "Message", "detail", "msg")
        return next(filter(None, (_words_in(body.get(name)) for name in names)), "")
    if isinstance(body, list) and body:
        return _words_in(body[0])
    return body if isinstance(body, str) and not body.lstrip().startswith("<") else ""


def _quotable(words: str, secrets: Collection[str]) -> str:
    """Put a server's words on one short line, with no secret. They are cut last, so that no half of a key is left."""
    in_environment = (value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name))
    known = {one_line(value) for value in (*secrets, *in_environment)}
    words = one_line(words)
    for secret in sorted(filter(None, known), key=len, reverse=True):
        if len(secret) >= _MIN_SECRET_CHARACTERS:
            words = words.replace(secret, _STRUCK)
        elif secret in secrets:
            words = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _STRUCK, words)
    return cut(_LOOKS_SECRET.sub(_STRUCK, words[:_MAX_CHARACTERS_READ]), _MAX_CHARACTERS_QUOTED)
