"""A search that is stopped before any source hears of it."""

from collections.abc import Iterable

from sayso.flights.results import FailureClass, SearchFailure, SearchIssue

REASONS = {
    "intent_lock": "intent_lock",
    "schema_in": "schema_invalid",
    "semantic_in": "semantic_invalid",
    "cross_agent": "cross_agent_inconsistent",
    "execute": "agent_error",
    "schema_out": "schema_out_invalid",
    "confidence": "low_confidence",
    "action_class": "action_class_blocked",
}
"""What a failure at each gate is called, in the gates' order."""


class RefusedError(Exception):
    def __init__(self, gate: str | None, failure_class: FailureClass, issues: Iterable[SearchIssue]) -> None:
        """With no gate, it was stopped before the first."""
        reached = list(REASONS)[: list(REASONS).index(gate) + 1] if gate else []
        reason = REASONS[gate] if gate else "agent_missing"
        self.gates = {name: name != gate for name in reached}
        self.failure = SearchFailure(reason=reason, failure_class=failure_class, issues=tuple(issues))
