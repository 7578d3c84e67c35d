"""The base of every value that is stored or crosses a boundary."""

from typing import Self

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    # Deferred, so that a command builds validators only for the types it meets.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def but(self, **changes: object) -> Self:
        """A copy with these fields changed."""
        return self.model_copy(update=changes)
