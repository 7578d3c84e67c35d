"""Sayso: a booking concierge that books nothing without your say-so, and nothing twice."""

from typing import TYPE_CHECKING

__all__ = [
    "Action",
    "AgendaItem",
    "Conversation",
    "Fact",
    "Leg",
    "Message",
    "Option",
    "Part",
    "Price",
    "PriceLine",
    "Proposal",
    "Question",
    "RefusedError",
    "Sayso",
    "SaysoError",
    "Step",
    "Value",
]

if TYPE_CHECKING:
    from sayso.api import Conversation, RefusedError, Sayso, SaysoError
    from sayso.api_messages import (
        Action,
        AgendaItem,
        Fact,
        Leg,
        Message,
        Option,
        Part,
        Price,
        PriceLine,
        Proposal,
        Question,
        Step,
        Value,
    )
else:
    # Every import of ours passes through here, so the engine is loaded only when one of these names is used.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'sayso' has no attribute {name!r}")
        from sayso import api, api_messages

        return getattr(api_messages if hasattr(api_messages, name) else api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
