"""Draws the manual's lifecycle diagram from the table: python -m tests.core.diagram"""

from collections import defaultdict

from sayso.core.lifecycle import BOOKED, DRAFTS, MOVES


def diagram():
    """In Mermaid. The drafts are drawn as one, and so are the two booked states, which have the same moves."""
    arrows = defaultdict(dict)
    for state, moves in MOVES.items():
        for fact, targets in moves.items():
            for target in sorted(targets):
                if (start := _name(state)) != (end := _name(target)):
                    arrows[start, end][fact.kind.partition(".")[2]] = None
    lines = (f"    {start} --> {end}: {', '.join(kinds)}" for (start, end), kinds in arrows.items())
    booked = f'    state "{" or ".join(sorted(BOOKED))}" as booked'
    return "\n".join(("```mermaid", "stateDiagram-v2", booked, "    [*] --> draft", *lines, "```"))


def _name(state):
    return "booked" if state in BOOKED else "draft" if state in DRAFTS else state


if __name__ == "__main__":
    print(diagram())
