"""Works out which of a step's options a message means: by its place in the list, its name, its time or its price."""

from sayso.agent.basic.english import Sentence, meaningful, words
from sayso.agent.basic.turn import CHANGE, Turn, act, call
from sayso.agent.reasoner import Thought
from sayso.core.proposal import BOOK
from sayso.kit import describe_clock
from sayso.resolve.counts import read_position
from sayso.resolve.times import find_times
from sayso.scaffold.agent_api.snapshot import OfferView, StepView

CHEAPEST = r"cheap(er|est)|least expensive|lowest (price|fare)"
_POSITION = r"(?:option|number) \w+|the \w+(?= one| option|\W*$)"
_CLOCK = r"the (\d\d?:\d\d) ?([ap]m)?(?= one| option|\W*$)"


def respond(turn: Turn) -> Thought | None:
    step = turn.changing or (None if turn.quoted else turn.current)
    if step and (question := ask_about_a_number(turn, step)):
        return question
    if step is None or turn.says(r"not|\w+n't") or not (found := _matching_options(turn, step)):
        return None
    if len(found) > 1 and not turn.says(CHEAPEST):
        again = call(f"find_{step.domain}", step=step.id, then="list")
        return Thought(f"{len(found)} options fit that. Pick one by its number.", (again,))
    return act("propose", step=step.id, operation=CHANGE if step.booking else BOOK, option=_cheapest(found).number)


def ask_about_a_number(turn: Turn, step: StepView) -> Thought | None:
    """Show the list again for a bare number. The scaffold takes one that answers a list which the user has seen."""
    is_listed = not (step.questions or (step.card and turn.domains[step.domain].domain.propose_best))
    if not (is_listed and any(turn.text == str(offer.number) for offer in step.options)):
        return None
    again = call(f"find_{step.domain}", step=step.id, then="list")
    return Thought(f'I can\'t tell what "{turn.text}" answers. If it is one of these, pick it again.', (again,))


def _matching_options(turn: Turn, step: StepView) -> list[OfferView]:
    """List the options that the message describes. The list is empty unless every word is accounted for."""
    vocabulary, sentence, found = turn.domains[step.domain], Sentence(turn.text), list(step.options)
    if sentence.take(CHEAPEST) and vocabulary.domain.option in step.fields:
        return []  # the list was narrowed, so it may not hold the cheapest
    for phrase in sentence.find(_POSITION):
        if number := read_position(phrase[0]):
            found = [offer for offer in found if offer.number == number]
            sentence.use(*phrase.span())
    if clock := sentence.take(_CLOCK):
        time = f"{clock[1]} {clock[2] or ''}".lower()
        found = [it for it in found if it.starts and describe_clock(it.starts).startswith(time)]
    said = meaningful(sentence.rest) - (vocabulary.nouns - vocabulary.kinds.keys()) - {"option", "pick", "choose"}
    if find_times(sentence.rest) or any(map(str.isdigit, said)) or not (said or sentence.rest != turn.text):
        return []
    return [offer for offer in found if said <= set(words(offer.title))]


def _cheapest(offers: list[OfferView]) -> OfferView:
    return min(offers, key=lambda offer: (offer.amount is None, offer.amount))
