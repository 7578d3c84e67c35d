"""Answers a question about a card from what the card says, and from nothing else."""

from sayso.agent.basic.english import has, meaningful
from sayso.agent.basic.turn import PRICE, Turn
from sayso.scaffold.situation import CardView, StepView

# What a question may say, and what a term that answers it would.
_TOPICS = {
    r"refund\w*|cancel\w*|money back|change my mind": r"refund\w*|cancel\w*",
    rf"{PRICE}|total|charged?|under|less than": r"^price|^due",
    r"how (long|far|soon)|when|what time|eta": r"^(?!cancel).*(time|about \d+ min)",
    r"pay\w*|paid|account|which card": r"paid|payment",
    r"fit|how many|how big": r"seats|capacity",
}


def answer(turn: Turn, step: StepView, card: CardView) -> str:
    vocabulary = turn.domains[step.domain]
    rows = {field.label: _unmarked(step.fields[field.name]) for field in vocabulary.fields if field.name in step.fields}
    rows |= {vocabulary.domain.option.capitalize(): card.offer.title}
    rows |= {"Price": f"{card.offer.price}, and at most {card.at_most}"} | card.offer.terms
    lines = {label: f"{label}: {text.rstrip('.')}." for label, text in rows.items()}

    topic = next((term for question, term in _TOPICS.items() if turn.says(question)), None)
    asked = meaningful(turn.text) - vocabulary.nouns
    if topic:
        found = [line for line in lines.values() if has(topic, line)]
    elif asked:
        found = [line for line in lines.values() if asked <= meaningful(line)]
    else:
        found = list(lines.values())
    return "\n".join(found) or "The terms don't say, so I don't know."


def _unmarked(value: str) -> str:
    return value.removesuffix(" (said)")
