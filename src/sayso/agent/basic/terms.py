"""Answers a question about a card from what the card says, and from nothing else."""

from sayso.agent.basic.english import any_of, has, meaningful, words
from sayso.agent.basic.turn import PRICE, Turn
from sayso.kit import ChoiceField
from sayso.scaffold.agent_api.snapshot import CardView, StepView

# Each key matches a question, and its value matches the terms that answer it.
_TOPICS = {
    r"refund\w*|cancel\w*|money back|change my mind": r"refund\w*|cancel\w*",
    rf"{PRICE}|total|charged?|under|less than": r"^price|^due",
    r"how long .*(take|last|is)": r"^(?!cancel|summary).*\d+ (min|h)",
    r"how (long|far|soon)|when|what time|eta": r"^(?!cancel|summary).*(time|\d+ min|\d:\d\d)",
    r"pay\w*|paid|account|which card": r"paid|payment",
    r"fit|how many (people|passengers|seats)|how big": r"seats|capacity",
}
_QUESTION_WORDS = {"many", "include", "included", "allowed", "allowance", "come", "only", "long", "provided", "unless"}


def answer(turn: Turn, step: StepView, card: CardView) -> str:
    vocabulary = turn.domains[step.domain]
    rows = {it.label: step.fields[it.name] for it in vocabulary.fields if it.name in step.fields}
    rows |= {vocabulary.domain.option.capitalize(): card.offer.title}
    rows |= {"Price": f"{card.offer.price}, and at most {card.at_most}"} | card.offer.terms
    rows |= {"Summary": card.offer.summary} if card.offer.summary else {}
    lines = {label: f"{label}: {text.removesuffix(' (said)').rstrip('.')}." for label, text in rows.items()}

    topic = next((term for question, term in _TOPICS.items() if turn.says(question)), None)
    asked = _stems(turn.text) - _stems(" ".join(vocabulary.nouns)) - _QUESTION_WORDS
    for field in vocabulary.of(ChoiceField):  # terms use a choice's own name, and may deny it: "no <name>"
        for name, others in field.choices.items():
            if turn.says(any_of((name, *others))):
                asked = asked - _stems(" ".join((name, *others))) | _stems(words(name)[-1])
    found = [line for line in lines.values() if topic and has(topic, line)]
    found = found or [line for line in lines.values() if asked <= _stems(line) and (asked or not topic)]
    beyond_the_summary = [line for line in found if line != lines.get("Summary")]
    return "\n".join(beyond_the_summary or found) or "The terms don't say, so I don't know."


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in meaningful(text)}
