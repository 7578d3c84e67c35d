"""Promises the present surface, and prints what that takes back."""

import asyncio
import tempfile
from pathlib import Path

from tests.interface import PROMISED, surface
from tests.interface.notation import as_text, breaks, from_text

HEADER = """\
# The public interface, written by `python -m tests.interface`. Once released, it only grows.
# A parameter's number is its place, and ! means that it must be given.
"""

with tempfile.TemporaryDirectory() as folder:
    present = asyncio.run(surface(Path(folder)))
for broken in breaks(from_text(PROMISED.read_text(encoding="utf-8")), present):
    print(f"Taken back: {broken}")
PROMISED.write_text(HEADER + as_text(present), encoding="utf-8")
