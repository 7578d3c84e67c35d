"""The types that all log entries share."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar

from sayso.core.messages import plan_of
from sayso.kit import Frozen


class Actor(StrEnum):
    """Who an entry is attributed to."""

    USER = "user"
    MODEL = "model"
    SCAFFOLD = "scaffold"
    PROVIDER = "provider"
    OPERATOR = "operator"


KINDS: dict[str, type["Fact"]] = {}

Upgrade = Callable[[dict[str, Any]], dict[str, Any]]


class Fact(Frozen):
    """Something that happened, as the body of a log entry. A subclass that sets `kind` is registered in `KINDS`."""

    kind: ClassVar[str]
    upgrades: ClassVar[tuple[Upgrade, ...]] = ()
    """Functions that update a stored body. The first turns a body of version 1 into version 2, and so on."""
    version: ClassVar[int]
    actor: ClassVar[Actor] = Actor.SCAFFOLD

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.version = len(cls.upgrades) + 1
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    def step_id(self) -> str | None:
        step: str | None = vars(self).get("step")
        return step

    def about(self) -> str | None:
        """Return the id of the plan that the fact belongs to, if any."""
        return (step := self.step_id()) and plan_of(step)


@dataclass(frozen=True)
class Entry:
    """A fact with its place in one user's log: its sequence number, its time, and the entry that caused it."""

    seq: int
    at: datetime
    cause: int | None
    fact: Fact
