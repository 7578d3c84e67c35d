"""The bounds on what a server can make us hold, read or wait for."""

from dataclasses import dataclass

MOST_TOOLS = 500
MOST_PAGES = 50
LONGEST_DESCRIPTION_CHARACTERS = 2_000
LARGEST_SCHEMA_CHARACTERS = 32_000
LONGEST_RESULT_CHARACTERS = 8_000
LARGEST_ANSWER_BYTES = 10_000_000
LISTING_SECONDS = 20
"""To start or reach a server, and list its tools."""
IDLE_SECONDS = 300
MOST_CONNECTIONS_PER_SERVER = 16

LEAST_BYTES_PER_MESSAGE = 1_000
"""What a message counts for, however short, so that a flood of empty ones ends too."""
# The SDK validates each value on the event loop, so many small ones are slower than one large one.
_BYTES_PER_MARK = {b"{": 300, b"[": 50, b",": 10}


def weight(json_text: bytes) -> int:
    """Return how many bytes this counts for."""
    return len(json_text) + sum(size * json_text.count(mark) for mark, size in _BYTES_PER_MARK.items())


@dataclass
class Allowance:
    """Counts what a server has sent since it was last asked for something."""

    spent_bytes: int = 0

    def spend(self, size_bytes: int) -> bool:
        """Count these bytes, and say whether they are within the limit."""
        self.spent_bytes += size_bytes
        return not self.is_exceeded

    @property
    def is_exceeded(self) -> bool:
        return self.spent_bytes > LARGEST_ANSWER_BYTES
