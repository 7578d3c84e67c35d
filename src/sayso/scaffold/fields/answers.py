"""The answer to an offer's own question, checked by its kind and kept as the text that the card will show."""

import re

from sayso.core.request import Given
from sayso.core.yes_no import Reply, read_reply
from sayso.kit import AnswerField
from sayso.kit.questions import NO, SEPARATOR, YES
from sayso.resolve import people
from sayso.resolve.countries import country_code
from sayso.resolve.counts import read_count, read_position
from sayso.scaffold.fields.context import Context
from sayso.scaffold.fields.reading import Reading, settled
from sayso.scaffold.render.questions import of_an_offer

_YES_OR_NO: dict[Reply | None, str] = {Reply.ASSENT: YES, Reply.REFUSAL: NO}


def resolve_answer(field: AnswerField, given: Given, context: Context) -> Reading:
    words = str(given.value or given.words).strip()
    if words and (answer := _read(field, words, context)):
        return settled(given, answer)
    return Reading(given, questions=(of_an_offer(field, words),))


def _read(field: AnswerField, words: str, context: Context) -> str | None:
    options = field.asks.options
    match field.asks.kind:
        case "yes_no":
            return _YES_OR_NO.get(read_reply(words))
        case "number":
            count = read_count(words)
            return words if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,9})?", words) else str(count) if count else None
        case "phone" | "email" as part:
            return getattr(people.checked({part: words}, context.countries).person, part) or None
        case "country":
            return country_code(words)
        case "one_of":
            return _option(words, options)
        case "any_of":
            return _several(words, options)
    return words


def _option(words: str, options: tuple[str, ...]) -> str | None:
    """Find an option by its text, by its number in the list, or by words that only it holds."""
    named = [it for it in options if it.casefold() == words.strip().casefold()]
    position = read_position(words) or 0
    if named or 1 <= position <= len(options):
        return named[0] if named else options[position - 1]
    holding = [it for it in options if re.search(rf"(?i)(?<!\w){re.escape(words.strip())}(?!\w)", it)]
    return holding[0] if len(holding) == 1 else None


def _several(words: str, options: tuple[str, ...]) -> str | None:
    """Try the surest ways of dividing the words first, since an option may itself hold a comma or an "and"."""
    for parts in ([words], words.split(";"), words.split(","), re.split(r"[;,&]| and ", words)):
        chosen = [_option(part, options) for part in parts if part.strip()]
        if chosen and all(chosen):
            return SEPARATOR.join(it for it in options if it in chosen)
    return None
