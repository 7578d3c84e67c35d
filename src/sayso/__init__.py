"""Sayso: a booking concierge that books nothing without your say-so, and nothing twice."""

from typing import TYPE_CHECKING

__all__ = [
    "Action",
    "Conversation",
    "Message",
    "Price",
    "Proposal",
    "Question",
    "RefusedError",
    "Sayso",
    "SaysoError",
    "Value",
]

if TYPE_CHECKING:
    from sayso.api import (
        Action,
        Conversation,
        Message,
        Price,
        Proposal,
        Question,
        RefusedError,
        Sayso,
        SaysoError,
        Value,
    )
else:
    # Every import of ours passes through here, so the engine is loaded only when one of these names is used.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'sayso' has no attribute {name!r}")
        from sayso import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
