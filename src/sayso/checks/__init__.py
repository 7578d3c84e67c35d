"""The conformance checks for adapters.

`trials` books the domain's sample through the real scaffold, again and again, while `tap` records the adapter and
breaks its writes. `verdicts` and `leaks` then read that record, and `suite` puts them in order.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sayso.checks.suite import run_checks
from sayso.kit import Adapter

__all__ = ["check_adapter"]


def check_adapter(adapter: Adapter[Any]) -> None:
    """Raises `AssertionError`, with a line for each check that failed."""
    with ThreadPoolExecutor(1) as pool:  # a thread of its own, so that an async test can call it too
        results = pool.submit(asyncio.run, run_checks(adapter)).result()
    if failed := [str(result) for result in results if result.faults]:
        raise AssertionError("\n".join((f"The adapter {adapter.name} does not conform:", *failed)))
