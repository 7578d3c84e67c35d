"""Works out which of a step's options a message means: by its place in the list, its name, its time or its price."""

import re

from sayso.agent.basic.english import Sentence, meaningful, words
from sayso.agent.basic.turn import CHANGE, Turn, act, ask
from sayso.agent.reasoner import Thought
from sayso.core.proposal import BOOK
from sayso.resolve.counts import read_position
from sayso.scaffold.agent_api.snapshot import OfferView, StepView

CHEAPEST = r"cheap(er|est)|least expensive|lowest (price|fare)"
_POSITION = r"(?:option|number) \w+|the \w+(?= one| option|\W*$)"
_NO_OPTION_AT_THAT_TIME = 'No option is at that time. Pick one by its number, or say "options" to see them again.'
_PICKING_WORDS = {"option", "pick", "choose", "slot", "works"}
_WEEKDAY = r"(?<!next )(?P<day>(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)"
_CLOCK = r"(?P<hour>\d\d?)(?=[:.]\d| ?[ap]m)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap]m)?"


def respond(turn: Turn) -> Thought | None:
    step = turn.changing or (None if turn.quoted else turn.current)
    if step is None or not step.options or turn.says(r"not|\w+n't"):
        return None
    chosen = [it for it in step.options if turn.text.startswith(f"Option {it.number}:")]
    if not (found := chosen or _matching_options(turn, step)):
        return Thought(_NO_OPTION_AT_THAT_TIME) if turn.says(rf"the {_CLOCK} (one|booking)") else None
    if len(found) > 1 and not turn.says(CHEAPEST):
        return ask("Which of these?", [f"Option {it.number}: {it.title}, {it.price}" for it in found], step)
    return act("propose", step=step.id, operation=CHANGE if step.booking else BOOK, option=_cheapest(found).number)


def _matching_options(turn: Turn, step: StepView) -> list[OfferView]:
    """List the options that the message describes. The list is empty unless every word is accounted for."""
    vocabulary, sentence = turn.domains[step.domain], Sentence(turn.text)
    by_price, points = sentence.take(CHEAPEST), turn.says(r"the (.* )?(one|booking|option)|the \d\S*")
    if by_price and vocabulary.domain.option in step.fields:  # the list was narrowed, so it may not hold the cheapest
        return []
    found = list(step.options)
    for phrase in sentence.find(_POSITION):
        if number := len(found) if phrase[0].casefold() == "the last" else read_position(phrase[0]):
            found = [offer for offer in found if offer.number == number]
            sentence.use(*phrase.span())
    if vocabulary.domain.seller and (day := sentence.take(_WEEKDAY)):
        found = [offer for offer in found if offer.title.casefold().startswith(day["day"][:3].casefold())]
    may_name_a_time = points or vocabulary.domain.seller
    if may_name_a_time and (clock := sentence.take(_CLOCK)):
        time = rf"\b{clock['hour']}:{clock['minute'] or '00'} {clock['half'] or ''}".lower()
        # A time to start is likelier to be meant than a time to end.
        starting = [it for it in found if re.search(time, it.title) or re.match(rf"\D*{time}", it.summary)]
        found = starting or [it for it in found if re.search(time, it.summary)]
    said = meaningful(sentence.rest) - (vocabulary.nouns - vocabulary.kinds.keys()) - _PICKING_WORDS
    if not said:
        return found if by_price or sentence.rest != turn.text else []
    if vocabulary.domain.seller and all(map(str.isdigit, said)):  # a bare number could be a title's date or its time
        return []
    return [offer for offer in found if said <= set(words(offer.title))]


def _cheapest(offers: list[OfferView]) -> OfferView:
    figures = [re.search(r"-?\d+(\.\d+)?", re.sub(r"[^\d .-]", "", offer.price)) for offer in offers]
    amounts = [float(figure[0]) if figure else float("inf") for figure in figures]
    return offers[amounts.index(min(amounts))]
