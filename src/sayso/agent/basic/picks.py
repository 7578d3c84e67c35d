"""Works out which of a step's options a message means: by its place in the list, its name, its time or its price."""

from dataclasses import replace

from sayso.agent.basic.english import Sentence, has, meaningful, words
from sayso.agent.basic.slot_filling import read
from sayso.agent.basic.turn import CHANGE, Turn, call, find_without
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
    if step is None or turn.says(r"not|\w+n't"):
        return None
    pick, _, more = turn.text.partition(", ")
    aside = read(more, turn.domains[step.domain])
    is_an_aside = aside.left and not (aside.values or aside.details) and has(_CLOCK, pick)
    if not (found := _matching_options(replace(turn, text=pick) if is_an_aside else turn, step)):
        return None
    again = find_without(step.domain, aside.left if is_an_aside else [], step=step.id, then="list")
    if len(found) > 1 and not turn.says(CHEAPEST):
        return replace(again, text=f"{again.text}\n{len(found)} options fit that. Pick one by its number.".strip())
    chosen = call("propose", step=step.id, operation=CHANGE if step.booking else BOOK, option=_cheapest(found).number)
    return Thought(again.text, (*again.calls, chosen) if is_an_aside else (chosen,))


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
