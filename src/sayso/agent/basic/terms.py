"""Answers a question about a card from what the card says, and from nothing else."""

from sayso.agent.basic.english import has, meaningful
from sayso.agent.basic.turn import PRICE, Turn
from sayso.scaffold.agent_api.snapshot import CardView

_GETTING_OUT = r"refund\w*|cancel\w*"
_QUESTION_WORDS = {"booking", "many", "long", "include", "included", "allowed", "only", "provided", "unless"}


def answer(turn: Turn, card: CardView) -> str:
    """Quote the terms that share a word with the question. If none does, quote them all."""
    rows = {"Price": f"{card.offer.price}, and at most {card.at_most}", "Summary": card.offer.summary}
    lines = [f"{label}: {text.rstrip('.')}." for label, text in (rows | card.offer.terms).items() if text]
    asked = {word.removesuffix("s") for word in meaningful(turn.gist) - _QUESTION_WORDS}
    topic = _GETTING_OUT if turn.says(_GETTING_OUT) else "^price|^due" if turn.says(PRICE) else "s?|".join(asked)
    if found := [line for line in lines if topic and has(f"{topic}s?", line)]:
        return "\n".join(found)
    return "\n".join(("These are all the terms. What they don't say, I don't know.", *lines))
