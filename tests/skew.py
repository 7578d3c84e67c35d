"""A process whose clock is wrong, by way of libfaketime."""

import os
from pathlib import Path

import pytest


def skewed_by(minutes):
    """Return the variables to start it with."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if library is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs libfaketime")
    only_the_date = {"FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0"}
    return {"LD_PRELOAD": str(library), "FAKETIME": f"{minutes:+}m", **only_the_date}
