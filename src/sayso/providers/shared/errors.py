"""Telling a provider's no from an answer that shows nothing."""

from collections.abc import Mapping

from sayso.kit import Failure, ProviderError, Refusal, Response

BY_STATUS: dict[str | int, Failure] = {401: Failure.SETUP, 403: Failure.SETUP, 429: Failure.THROTTLED}


def is_a_no(response: Response) -> bool:
    """After any other failure, a write may have been carried out."""
    return 400 <= response.status < 500 and response.status != 408


def trouble(response: Response, words: str = "") -> ProviderError:
    failure = Failure.THROTTLED if response.status == 429 else Failure.OUTAGE
    return ProviderError(failure, words or f"it answered HTTP {response.status}")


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
    raise Refusal(failures.get(named) or failures.get(response.status, Failure.INVALID), words)
