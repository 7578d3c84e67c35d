from pathlib import Path

import pytest

from sayso.core import entries as facts
from sayso.core.lifecycle import ENDINGS, MOVES, State, state_of_plan
from tests.core.diagram import diagram


def leading_to(state):
    return {(start, fact) for start, moves in MOVES.items() for fact, ends in moves.items() if state in ends}


def test_every_state_can_reach_an_ending_and_no_ending_can_be_left():
    can_end = set(ENDINGS)
    for _ in State:
        can_end |= {start for state in can_end for start, _ in leading_to(state)}
    assert can_end == set(MOVES) == set(State)
    assert not any(MOVES[ending] for ending in ENDINGS)


def test_only_a_claim_starts_a_write():
    assert {fact for start, fact in leading_to(State.SENDING) if start is not State.SENDING} == {facts.Claimed}


def test_only_an_answer_ends_recovery():
    ways_out = {fact for fact, ends in MOVES[State.RECOVERY].items() if ends != {State.RECOVERY}}
    assert ways_out == {facts.Succeeded, facts.Refused, facts.FoundAbsent, facts.Vouched}
    assert set(MOVES[State.SILENT]) == {facts.HeardAgain, facts.Vouched}


def test_the_manuals_diagram_is_drawn_from_the_table():
    assert diagram() in (Path(__file__).parents[2] / "docs/architecture.md").read_text()


@pytest.mark.parametrize(
    ("steps", "plan"),
    [
        ({State.COMPLETED, State.FAILED}, State.FAILED),
        ({State.COMPLETED, State.CANCELLED}, State.COMPLETED),
        ({State.CANCELLED}, State.CANCELLED),
        ({State.FAILED, State.DRAFT}, State.DRAFT),
        ({State.EXECUTED, State.SENDING}, State.RECOVERY),
    ],
)
def test_a_plans_state_follows_from_its_steps(steps, plan):
    assert state_of_plan(steps) is plan
