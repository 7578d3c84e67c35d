"""Reads from the code what docs/interface.md promises. `python -m tests.interface` saves that as `promised.txt`."""

from pathlib import Path

from tests.interface import declared, observed, python

PROMISED = Path(__file__).with_name("promised.txt")


async def surface(home):
    found = (*python.names(), *declared.names(), *await observed.names(home))
    return {subject: list(parts) for subject, parts in found}
