"""Reads a stored fact, whichever version of Sayso wrote it.

An optional field that an older worker can safely ignore may be added to a kind as it is. Any other change adds a
function to the kind's `upgrades`, which raises its version, so that an older worker refuses the entry.
"""

import json

from sayso.core.entries import KINDS, Fact


class NewerFormatError(ValueError):
    """The entry's kind, or its version of that kind, is unknown to this release."""


def read_fact(kind: str, version: int, body: bytes | str) -> Fact:
    """Parse a JSON body as today's version of its kind. Raises ValueError if it is not one."""
    fact = KINDS.get(kind)
    if fact is None or not 1 <= version <= fact.version:
        raise NewerFormatError(f"version {version} of {kind}")
    for upgrade in fact.upgrades[version - 1 :]:
        body = json.dumps(upgrade(json.loads(body)))
    return fact.model_validate_json(body, extra="ignore")
