"""Finds the time phrases in a sentence, where most numbers are not times and some time words are names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .clocks import rules as clock_rules
from .grammar import Piece, scan
from .reader import FILLERS, RANGE_WORDS, RULES
from .tokens import MONTHS, WEEKDAYS, Token, tokenise, words
from .zones import is_unknown_zone
from .zones import rules as zone_rules

_FINDABLE = [rule for rule in RULES if rule.findable]

# A number or a month just before one of these belongs to it: "14th street", "May Street", "2 people".
_OWNERS = words(
    "street st avenue ave road rd boulevard blvd lane ln square plaza terrace highway floor people persons guests "
    "adults kids children nights stars star dollars bucks euros pounds miles km %"
)
_OWNERS_IF_CAPITALISED = words("drive place park court way center centre club house harbor")
_STREET = re.compile(r" (?:[A-Z][a-z]+ ){1,3}(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Drive)\b")
# A number just after one of these is a label: "Terminal 4".
_LABELS = words("terminal gate suite room apt apartment unit platform pier route exit number option")

# What may follow a bare number for it to be a time: "at 7 to the station", but not "at 7 World Trade Center".
_FOLLOWERS = FILLERS - {"of"} | frozenset(
    words(
        "to and or but so if then with near is works would will instead i im we my because latest until - ok going "
        "back return returning coming"
    )
)
_BEFORE_AN_HOUR = words("at by around about until approximately roughly say ~")
# These stay with a phrase. Some make it unreadable, which is better than reading "not tomorrow" as tomorrow.
_LEADS = words("at on in for by from between around about during until after before not except every starting")

# Words that move a phrase to another day or hour. Left behind, they would let it be read as something that was not
# said. Kept, it is read with them or asked about.
_COUNT = r"(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_QUALIFIER_BEFORE = re.compile(
    r"(?i)(?<![\w:])(?:this past|since|eve of|(?:no|not) (?:later|earlier) than|other than|apart from"
    rf"|(?:any|every)(?: ?(?:day|time))? but|{_COUNT} (?:or|\w+days))(?: on)? $"
)
_QUALIFIER_AFTER = re.compile(
    r"(?i)(?:(?<=day)|(?<=morrow)) (?:week|fortnight)\b|,? (?:of )?the (?:following week|week (?:after|before))\b"
    r"|(?:(?<=day) (?:next|after(?: this one| that)?)| onwards?| or (?:two|three)| pacific| eastern| central| mountain)"
    r"(?=[,.;!?]|$| (?:at|around|for|from|and|please)\b)"
)

_BARE_HOUR = re.compile(r"[\d. -]+|\d+ to \d+|\d+ hour")
_BARE_HOURS_WITH_A_LEAD = re.compile(r"(?:from|between|after|before|at|half) [\d. -]+(?:(?:to|and|until) [\d.]+)?")
_BARE_ORDINAL = re.compile(r"\d+th")
_BARE_FRACTION = re.compile(r"\d+ / \d+")
_IN_A_DAY_PART = re.compile(r"(?i) (?:in the (?:morning|afternoon|evening)|at night)\b")
_DAY_PART = re.compile(r"morning|afternoon|evening|night|mornings|afternoons|evenings|nights|weekend")


@dataclass(frozen=True)
class _Candidate:
    """A piece that might be a time, and the words around it."""

    piece: Piece
    said: str
    before: str  # the previous word, or "" at the start of a clause
    after: str  # the next word, or "" at the end of a clause
    article: bool
    follows_a_time: bool
    follows_a_day: bool  # with only a space between: "Thursday 7"
    precedes_a_time: bool
    precedes_a_day_part: bool  # "1 in the morning", but not "for 2 in the evening"


def find_times(sentence: str) -> list[tuple[int, int]]:
    """The start and end of each time phrase, with its leading preposition, fit to be passed to `read_time`."""
    tokens = _hide_names(tokenise(sentence), sentence)
    items = list(scan(tokens, _FINDABLE))
    spans: list[tuple[int, int]] = []
    gap: list[Token] = []  # the tokens since the last time
    for item, following in zip(items, [*items[1:], None], strict=False):
        if isinstance(item, Token):
            gap.append(item)
            continue
        joins = bool(spans) and _joins(sentence, spans[-1], gap, item)
        if not _is_a_time(_candidate(sentence, item, gap, following, joins)):
            gap += item.tokens
            continue
        start = spans.pop()[0] if joins else _start(sentence, item, gap)
        spans.append((start, item.tokens[-1].end))
        gap = []
    edges = [0, *(edge for span in spans for edge in span), len(sentence)]
    return [_widened(sentence, *edges[at : at + 4]) for at in range(0, 2 * len(spans), 2)]


def _widened(sentence: str, least: int, start: int, end: int, most: int) -> tuple[int, int]:
    before = _QUALIFIER_BEFORE.search(sentence, max(least, start - 40), start)
    after = _QUALIFIER_AFTER.match(sentence, end, most)
    return before.start() if before else start, after.end() if after else end + _trailing(sentence, end)


def _hide_names(tokens: Sequence[Token], sentence: str) -> list[Token]:
    """Blank out the words that their neighbours show to be something else."""
    shown = list(tokens)
    for index in range(len(tokens) - 1):
        left, right = tokens[index], tokens[index + 1]
        between = sentence[left.end : right.start]
        capitalised = sentence[right.start].isupper()
        owned = right.word in _OWNERS or (capitalised and right.word in _OWNERS_IF_CAPITALISED)
        nameable = re.fullmatch(r"[\d.]+(th)?", left.word) or left.word in (*MONTHS, *WEEKDAYS, "midnight", "noon")
        house_number = left.word.isdigit() and _STREET.match(sentence, left.end)
        if house_number or (owned and nameable and not between.strip()):
            shown[index] = replace(left, word="_")
        counted = left.word in ("for", "of") and sentence[right.end : right.end + 2] == ", "  # "for 2, 10 am"
        if right.word.isdigit() and (counted or (left.word in _LABELS and between.strip() in ("", "."))):
            shown[index + 1] = replace(right, word="_")
    return shown


def _joins(sentence: str, span: tuple[int, int], gap: Sequence[Token], piece: Piece) -> bool:
    """Whether a piece carries on the phrase before it."""
    if len(gap) > 3 or re.search(r"[!?;\n]|\w{5}\. +[A-Z]", sentence[max(span[1] - 5, 0) : piece.tokens[0].start + 1]):
        return False
    between = sentence[span[0] : span[1]].lower().startswith("between")
    return all(token.word in FILLERS | RANGE_WORDS | {"or"} or (between and token.word == "and") for token in gap)


def _candidate(
    sentence: str, piece: Piece, gap: Sequence[Token], following: Piece | Token | None, joins: bool
) -> _Candidate:
    start, end = piece.tokens[0].start, piece.tokens[-1].end
    leads = [token for token in gap[-2:] if token.word != "the"]
    next_token = following.tokens[0] if isinstance(following, Piece) else following
    ends_clause = next_token is None or re.match(r"\s*[,.!?;)]", sentence[end : next_token.start])
    return _Candidate(
        piece,
        said=sentence[start:end],
        before=leads[-1].word if leads else "",
        after=next_token.word if next_token and not ends_clause else "",
        article=sentence[max(start - 4, 0) : start].lower() == "the ",
        follows_a_time=joins,
        follows_a_day=joins and sentence[:start].lower().endswith(("day ", "tomorrow ", "tonight ")),
        precedes_a_day_part=not (leads and leads[-1].word in ("for", "of"))
        and bool(_IN_A_DAY_PART.match(sentence, end)),
        precedes_a_time=isinstance(following, Piece)
        and not following.text.replace(" ", "").isdigit()
        and (following.rule not in zone_rules or not is_unknown_zone(following)),
    )


def _is_a_time(it: _Candidate) -> bool:
    """Most pieces can only be times. The rest need the right company."""
    text = it.piece.text
    ends_well = not it.after or it.after in _FOLLOWERS or it.precedes_a_time
    in_company = it.follows_a_time or it.precedes_a_time
    if it.piece.rule in zone_rules:
        return it.follows_a_time and not is_unknown_zone(it.piece)
    if it.piece.rule in clock_rules and _BARE_HOUR.fullmatch(text):
        spoken = len(it.piece.tokens) > 1 and it.piece.tokens[0].spelled  # "seven thirty", "ten to eight"
        led = it.before in _BEFORE_AN_HOUR or (it.before in ("", "it") and it.precedes_a_time) or it.precedes_a_day_part
        trailing = it.follows_a_time and (it.before in ("to", "or") or (not it.before and not text.isdigit()))
        trailing = trailing or (it.follows_a_day and it.after in ("", "for", "please"))
        unlike_a_count = it.before == "for" and bool(re.fullmatch(r"\d\d?\.[0-5]\d|0\d{3}", text))
        return ends_well and it.after != "-" and (spoken or led or trailing or unlike_a_count)
    if _BARE_ORDINAL.fullmatch(text):
        if it.piece.tokens[0].spelled and it.before != "on" and text in ("1th", "2th", "3th"):
            return ends_well and it.follows_a_time  # "the second" is usually a choice from a list
        if it.before == "on" and it.article and not it.piece.tokens[0].spelled:
            return True
        return ends_well and (it.article or it.follows_a_time or (it.before == "on" and it.after != "and"))
    if _BARE_FRACTION.fullmatch(text):
        return ends_well and text != "24 / 7"
    if _BARE_HOUR.fullmatch(text) and not re.search(r"\d{4}.* - |- \d{4}|\.\d+\.", text):
        return ends_well and (it.before == "on" or (it.article and in_company) or (it.follows_a_time and not it.before))
    if _BARE_HOURS_WITH_A_LEAD.fullmatch(text):
        return ends_well
    if text in MONTHS:
        return it.follows_a_time or (ends_well and it.before in ("in", "during"))
    if _DAY_PART.fullmatch(text):
        wanted = it.before in ("in", "at", "during") or it.after == "only" or (text == "weekend" and it.article)
        return wanted or ((it.follows_a_time or it.precedes_a_time) and it.before != "good")
    if it.said.lower() in ("sat", "sun", "wed", "mon"):
        return in_company or (ends_well and not it.article and it.before in ("on", "for", "by"))
    if text == "now":
        return it.before != "for" and (ends_well or bool(it.before))  # not "Now find me..."
    if it.piece["way"]:
        return it.precedes_a_time or it.after in ("the", "on")  # not "ten minutes from the station"
    if text in ("christmas", "halloween", "easter", "thanksgiving"):
        return ends_well
    return True


def _start(sentence: str, piece: Piece, gap: Sequence[Token]) -> int:
    """Where a phrase starts, counting the words that lead into it: "at about 7", "on the 18th"."""
    start = piece.tokens[0].start
    if sentence[max(start - 4, 0) : start].lower() == "the ":
        start -= 4
    for token in reversed([token for token in gap[-3:] if token.start < start]):
        if token.word not in _LEADS or sentence[token.end : start].strip():
            break
        start = token.start
    return start


def _trailing(sentence: str, end: int) -> int:
    """The length of a last word that belongs with the phrase, as in "mornings only"."""
    match = re.match(r"(?<![a-z]) only\b(?! \w)| sharp\b| ?ish\b", sentence[end : end + 8], re.IGNORECASE)
    return match.end() if match else 0
