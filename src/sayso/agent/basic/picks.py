"""Works out which of a step's options a message means: by its place in the list, its name, its summary or its price."""

import re
from collections.abc import Sequence
from datetime import date

from sayso.agent.basic.english import Sentence, has, meaningful, words
from sayso.agent.basic.phrases import dates_in
from sayso.agent.basic.slot_filling import read
from sayso.agent.basic.turn import CHANGE, Turn, act, ask, call
from sayso.agent.reasoner import Thought
from sayso.core.proposal import BOOK
from sayso.resolve.counts import read_position
from sayso.scaffold.agent_api.snapshot import OfferView, StepView

CHEAPEST = r"cheap(er|est)|least expensive|lowest (price|fare)"
_BY_TIME = r"(?i)(?<!at the )\b(?:fastest|quickest|shortest|earliest|soonest)\b"
_POSITION = r"(?:option|number) \w+|the \w+(?= one| option|\W*$)"
_NO_OPTION_AT_THAT_TIME = 'No option is at that time. Pick one by its number, or say "options" to see them again.'
_PICKING_WORDS = {"option", "pick", "choose", "slot", "works"}
_WEEKDAY = r"(?<!next )(?P<day>(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)"
_CLOCK = r"(?P<hour>\d\d?)(?=[:.]\d| ?[ap]m)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap]m)?"


def respond(turn: Turn) -> Thought | None:
    step = turn.changing or (None if turn.quoted else turn.current)
    if step is None or not step.options:
        return None
    word = by_time(turn.text)
    only_ranks_by_time = word and not meaningful(re.sub(f"{word}|booking", "", turn.gist))
    if step.booking and only_ranks_by_time:
        best = soonest(step.options, word, turn.snapshot.now.date())
        return act("propose", step=step.id, operation=CHANGE, option=best.number) if best else None
    is_a_timetable = turn.domains[step.domain].domain.seller is not None
    if not (found := [it for it in step.options if it.title == turn.text] or _matching_options(turn, step)):
        return Thought(_NO_OPTION_AT_THAT_TIME) if turn.says(rf"the {_CLOCK} (one|booking)") else None
    is_unsure = len(found) > 1 and not turn.says(CHEAPEST)
    titles = list(dict.fromkeys(it.title for it in found))
    if is_unsure and is_a_timetable and len(titles) > 1:
        return ask("Which of these?", titles, step)
    pick = call("propose", step=step.id, operation=CHANGE if step.booking else BOOK, option=cheapest(found).number)
    return Thought(f"{len(found)} options fit that, so I took the cheapest." if is_unsure else "", (pick,))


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
    if named := [offer for offer in found if said <= set(words(offer.title))]:
        return named
    return _matching_summaries(turn, step, found, sentence.rest) if points or by_price else []


def _matching_summaries(turn: Turn, step: StepView, offers: list[OfferView], text: str) -> list[OfferView]:
    """List the offers whose summaries fit. Each is parsed like a message, so synonyms match and negations do not."""
    vocabulary = turn.domains[step.domain]
    wanted = read(text, vocabulary, familiar=_PICKING_WORDS)
    rest = meaningful(" ".join(wanted.left))
    found = [
        offer
        for offer in offers
        if rest <= set(words(f"{offer.title} {offer.summary}"))
        and wanted.values.items() <= read(offer.summary.replace("\N{MIDDLE DOT}", ";"), vocabulary).values.items()
    ]
    # The list is only the start of what there is, so a new search answers better than a guess among several.
    search_instead = wanted.values and not step.booking and (len(found) > 1 or turn.says(CHEAPEST))
    return [] if search_instead or wanted.ruled_out or not (wanted.values or rest) else found


def by_time(text: str) -> str:
    """Return the word that ranks options by time, such as "earliest". Return "" if the text also ranks by price."""
    word = re.search(_BY_TIME, text)
    return word[0].casefold() if word and not has(CHEAPEST, text) else ""


def soonest(offers: Sequence[OfferView], word: str, today: date) -> OfferView | None:
    """Pick the offer that starts first or is quickest, going by its text. A tie goes to the cheapest."""

    def rank(offer: OfferView) -> tuple[list[date], int] | None:
        shown = f"{offer.title} {offer.summary}" if word in ("earliest", "soonest") else offer.title
        if clock := re.search(r"(\d+):(\d\d) ([ap])m", shown):
            hour = int(clock[1]) % 12 + 12 * (clock[3] == "p")
            return dates_in(shown[: clock.start()], today), 60 * hour + int(clock[2])
        estimates = " ".join(text for text in offer.terms.values() if text.startswith("about "))
        lengths = re.findall(r"(?:(\d+) h )?(\d+) min", offer.summary or estimates)
        return ([], sum(60 * int(hours or 0) + int(minutes) for hours, minutes in lengths)) if lengths else None

    ranked = [(key, offer) for offer in offers if (key := rank(offer))]
    best = min((key for key, _ in ranked), default=None)
    return cheapest([offer for key, offer in ranked if key == best]) if ranked else None


def cheapest(offers: Sequence[OfferView]) -> OfferView:
    figures = [re.search(r"-?\d+(\.\d+)?", re.sub(r"[^\d .-]", "", offer.price)) for offer in offers]
    amounts = [float(figure[0]) if figure else float("inf") for figure in figures]
    return offers[amounts.index(min(amounts))]
