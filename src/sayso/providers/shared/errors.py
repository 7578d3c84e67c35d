"""Telling a provider's no from an answer that shows nothing, and what of either a user should read."""

import re
from collections.abc import Mapping
from typing import TypeVar

from sayso.kit import Failure, ProviderError, Refusal, Response

E = TypeVar("E", bound=ProviderError)

BY_STATUS: dict[str | int, Failure] = {401: Failure.SETUP, 403: Failure.SETUP, 429: Failure.THROTTLED}

_ABOUT_THE_REQUEST = (Failure.UNAVAILABLE, Failure.PRICE_CHANGED, Failure.EXPIRED, Failure.PAYMENT, Failure.INVALID)
_FOR_A_PROGRAMMER = re.compile(
    r"""
      ^\S+$                                       # a bare code
    | \b[A-Z]+[_-][A-Z0-9]{3,}                    # SOME_CODE or HAPI-0550
    | \b(?=[\w-]*[A-Za-z])(?=[\w-]*\d)[\w-]{12,}  # an id
    | \b[A-Z][a-z]+/[\w.-]*\d                     # Slot/12
    | (?i:token|resource|idempotency) | HTTP | Exception | [{}<>]
    """,
    re.VERBOSE,
)


def is_a_no(response: Response) -> bool:
    """After any other failure, a write may have been carried out."""
    return 400 <= response.status < 500 and response.status != 408


def explained(kind: type[E], failure: Failure, response: Response, message: str = "") -> E:
    """Make the error for an answer. The user reads the provider's message only if it is plain, and about them."""
    is_for_the_user = failure in _ABOUT_THE_REQUEST and not _FOR_A_PROGRAMMER.search(message)
    words = message.replace("_", " ") if is_for_the_user else ""  # as in "phone_number is not valid"
    return kind(failure, words, detail=message or f"it answered HTTP {response.status}")


def trouble(response: Response, message: str = "") -> ProviderError:
    return explained(ProviderError, Failure.THROTTLED if response.status == 429 else Failure.OUTAGE, response, message)


def checked(response: Response, *, code: str, message: str, failures: Mapping[str | int, Failure]) -> Response:
    """For an error that is one object, with those two keys. `failures` goes by its code, or else by the status."""
    if response.ok:
        return response
    try:
        error = response.json()
        named, words = str(error[code]), str(error.get(message) or error[code])[:500]
    except (ValueError, LookupError, TypeError):
        raise trouble(response) from None  # a gateway's page does not show that the provider said no
    if not (named and is_a_no(response)):
        raise trouble(response, words)
    raise explained(Refusal, failures.get(named) or failures.get(response.status, Failure.INVALID), response, words)
