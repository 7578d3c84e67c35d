"""A provider's status as a stage and a sentence, even one that it has added since its adapter was written."""

import re
from collections.abc import Mapping

from sayso.kit import Phase, Stage


def stage_and_summary(
    statuses: Mapping[str, tuple[Stage, str, Phase]], status: str, who: str, **blanks: str
) -> tuple[Stage | None, str]:
    """Look a status up, and fill in its sentence's `{who}` and other blanks. One that is not listed has no stage."""
    if status not in statuses:
        return None, unknown_status(who, status)
    stage, sentence, _ = statuses[status]
    return stage, sentence.format(who=who, **blanks)


def unknown_status(who: str, status: str) -> str:
    """Pass the status on as words, so that "heldForReview" and "HELD_FOR_REVIEW" both read "held for review"."""
    words = re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])", " ", status[:60]).lower()
    return f'{who} reports the status "{words}", which I don\'t know.'
