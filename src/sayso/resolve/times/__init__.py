"""Reads English time phrases, and asks rather than guesses.

A phrase is cut into `tokens`. The `grammar` matches them against the rules in `clocks`, `days`, `weeks`, `lengths`
and `zones`, which yield `parts`. Then `combine` lays the parts on the calendar, once for each side of `ranges` and
`alternatives`, and `reader` returns the `readings`.
"""

from .finder import find_times
from .reader import is_time_of_day, read_time
from .readings import Instant, Now, Period, Readings

__all__ = ["Instant", "Now", "Period", "Readings", "find_times", "is_time_of_day", "read_time"]
