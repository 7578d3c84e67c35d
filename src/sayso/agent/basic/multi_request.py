"""Splits a message that asks for several things. Each gets its own plan, unless they are parts of one trip."""

import re
from dataclasses import dataclass, replace
from typing import Any

from sayso.agent.basic import uncued_phrases
from sayso.agent.basic.english import clauses, has, meaningful
from sayso.agent.basic.phrases import day_of, names_a_day
from sayso.agent.basic.routing import Router, moves_the_user
from sayso.agent.basic.slot_filling import NUMBER, Reading
from sayso.agent.basic.turn import CHANGING, Turn
from sayso.agent.basic.vocabulary import Vocabulary
from sayso.kit import CountField, Field
from sayso.resolve import places

_NEW_SUBJECT = r"(?i)[.!?]|also"
# The words before a noun that is asked for. They do not match a mere mention: "I have a <noun> at 7".
_ASKING = (
    r"(?i)(?:(?:.* )?(?:need|want|like|book|get|find|order|reserve|call|looking for|see)(?: me| us| my \w+)? )?"
    rf"(?:(?:an?|some|{NUMBER}) (?:(?!that |which |who )[\w-]+ ){{0,3}}"
    r"|(?:.* )?(?:need|want|like|somewhere|place) to )?"
)
_ERRAND = (
    r"(?i)(?:^|[,.;]? (?:and|also)(?: also)?,? |[,.;] )"
    r"(?P<it>(?:(?:book|order|buy|reserve) (?:me |us )?(?:an? |some )?(?P<thing>\w+)|(?P<verb>\w+) (?:my|our)\b)"
    r"(?:(?! and )[^,.;!?])*)"
)
_AIRPORT_ARRIVAL_OFFSET = "-2h"


@dataclass
class Want:
    reading: Reading
    plan: str | None = None


@dataclass
class _Part:
    domain: str
    text: str
    sentence: int


def without_errands(text: str, router: Router) -> tuple[str, list[str]]:
    """Split off clauses that no domain serves, like "renew my passport", so that their details fill no field."""
    offered = frozenset().union(*(it.nouns | it.choices for it in router.domains.values()))
    known = offered.union(*(it.known for it in router.domains.values()))
    errands: list[str] = []
    for found in reversed([*re.finditer(_ERRAND, text)]):
        is_joined = has("and|also", text[found.start() : found.start("it")] + text[found.end() :][:7])
        is_unknown = (found["thing"] or found["verb"]).casefold() not in known and not meaningful(found["it"]) & offered
        rest = text[: found.start()] + text[found.end() :]
        if is_joined and is_unknown and meaningful(rest):
            text = rest
            errands.insert(0, found["it"])
    return text, errands


def without_others(turn: Turn, router: Router, *, amending: bool) -> tuple[str, list[str]]:
    """Split off errands, new requests and any second order to cancel or change, each with its follow-on clauses."""
    text, errands = without_errands(turn.text, router)
    in_hand = turn.current.domain if amending and turn.current else None
    kept, others, has_an_order, is_other = "", [], False, False
    for joint, clause in clauses(text):
        said = replace(turn, text=clause.strip())
        is_an_order = said.says(f"^(i .* to )?(cancel|{CHANGING})")
        asked = None if is_an_order else asked_for(turn, said.text, router)
        is_second = is_an_order and has_an_order and said.says(r"(my|our|the) (\w+ )?booking")
        if is_second or (asked and (asked.vocabulary.name != in_hand or has("also|another", joint + clause))):
            others.append(clause)
            is_other = True
        elif is_other and not is_an_order and not re.search(_NEW_SUBJECT, joint):
            others[-1] += joint + clause
        else:
            kept, is_other = kept + joint + clause if kept else clause, False
        has_an_order = has_an_order or is_an_order
    return kept.strip(), [it.strip(" .") for it in (*others, *errands)]


def split(turn: Turn, text: str, router: Router) -> list[Want]:
    """Read each request in a message, and group those that form a trip. Return [] unless there are several."""
    shared, colon, listed = text.partition(": ")
    parts = _parts(turn, listed, router) if colon else []
    if sum(part.sentence == 0 for part in parts) < 2:
        shared, parts = "", _parts(turn, text, router)
    if len(parts) < 2:
        return []
    wants = [Want(_read(turn, router, part.text, part.domain)) for part in parts]
    if shared:
        trip = [want for want, part in zip(wants, parts, strict=True) if part.sentence == 0]
        sources = [_read(turn, router, shared, want.reading.vocabulary.name) for want in trip]
    else:
        trip = _trip_among(wants)
        sources = [want.reading for want in trip if want.reading.vocabulary.last_day]
    for want, part in zip(wants, parts, strict=True):
        beside = [it.reading for it, other in zip(wants, parts, strict=True) if other.sentence == part.sentence]
        _share_the_day(beside, want.reading)
    if len(trip) < 2:
        return wants
    source = max(sources, key=lambda it: (bool(it.vocabulary.last_day), len(it.values), -len(it.left)))
    trip.sort(key=lambda want: not _takes_airports(want.reading.vocabulary))  # first, as others may take its times
    trip[0].reading.left += source.left if shared else []
    for want in trip:
        want.plan = None if want is trip[0] else "same"
        _link_to_departure(want.reading, trip[0].reading.vocabulary)
        for other in (source, *(it for it in sources if not shared and it is not source)):
            _share_values(other, want.reading)
    return trip + [want for want in wants if not any(want is it for it in trip)]


def _parts(turn: Turn, text: str, router: Router) -> list[_Part]:
    """Divide a message into one part for each request. A clause that asks for nothing new joins the part before it."""
    pieces = clauses(text)
    parts: list[_Part] = []
    opening, sentence, last = "", 0, None
    for joint, clause in pieces if len(pieces) > 1 else ():
        sentence += bool(re.search(_NEW_SUBJECT, joint))
        asked = asked_for(turn, clause.strip(), router)
        if asked and (last is None or _are_separate_requests(last, asked, joint)):
            parts.append(_Part(asked.vocabulary.name, f"{opening}; {clause}".strip("; "), sentence))
            opening, last = "", asked
        elif parts:
            parts[-1].text += joint + clause
        else:
            opening += joint + clause
    return parts


def asked_for(turn: Turn, clause: str, router: Router) -> Reading | None:
    if not meaningful(clause) or has("(don't|do not|no longer) (need|want)", clause):
        return None
    reading = router.by_words([router.read(clause, name) for name in router.domains], turn.snapshot.zone)
    if reading is None:
        return None
    at = router.named_at(reading)
    uncued_phrases.place_in_request(reading)
    if at is None:
        return reading if moves_the_user(reading) else None
    return reading if re.fullmatch(_ASKING, clause[:at]) and (at or not reading.left) else None


def _are_separate_requests(one: Reading, other: Reading, joint: str) -> bool:
    """Say whether these are two requests. People repeat themselves, so in one domain it takes "also" or two things."""
    if one.vocabulary is not other.vocabulary or has("also", joint):
        return True
    telling = one.vocabulary.kind or one.vocabulary.main_place
    said = {it.values.get(telling.name) for it in (one, other)} if telling else set()
    return has("and", joint) and len(said - {None}) == 2


def _read(turn: Turn, router: Router, text: str, domain: str) -> Reading:
    reading = router.read(text, domain, turn.snapshot.user.payment_methods)
    uncued_phrases.place_in_request(reading)
    return reading


def _trip_among(wants: list[Want]) -> list[Want]:
    """Infer a trip that the user did not list: one of each thing that lasts for days, and the way to its airport."""
    lasting = [want.reading.vocabulary for want in wants if want.reading.vocabulary.last_day]
    if len({it.name for it in lasting}) < len(lasting):
        return []
    has_airports = any(map(_takes_airports, lasting))
    return [it for it in wants if it.reading.vocabulary.last_day or (has_airports and _to_the_airport(it.reading))]


def _takes_airports(vocabulary: Vocabulary) -> bool:
    return bool(vocabulary.main_place and vocabulary.main_place.airport)


def _to_the_airport(reading: Reading) -> bool:
    end = reading.vocabulary.place("destination")
    return end is not None and not end.airport and places.is_any_airport(reading.values.get(end.name, ""))


def _link_to_departure(reading: Reading, lead: Vocabulary) -> None:
    """Link a journey to the airport to the lead step, so that it follows whichever departure is booked."""
    end = reading.vocabulary.place("destination")
    if end and _takes_airports(lead) and _to_the_airport(reading):
        reading.values[end.name] = f"@{lead.name}.origin"
        for time in (it for it in reading.vocabulary.times[:1] if it.name not in reading.values):
            reading.values[time.name] = f"@{lead.name}.start {_AIRPORT_ARRIVAL_OFFSET}"
            if getattr(time, "arrival_buffer", None) is not None:
                reading.values[f"{time.name}_means"] = "arrival"


def _share_values(source: Reading, reading: Reading) -> None:
    """Fill in what `reading` does not say for itself from the fields of `source` that play the same role."""
    for theirs, ours in zip(_fields_by_role(source.vocabulary), _fields_by_role(reading.vocabulary), strict=True):
        said = source.values.get(theirs.name) if theirs else None
        if ours and said:
            own = reading.values.setdefault(ours.name, said)
            if ours in reading.vocabulary.times and own != said and not (names_a_day(own) or own.startswith("@")):
                reading.values[ours.name] = f"{said} {own}"


def _share_the_day(beside: list[Reading], reading: Reading) -> None:
    """Give a request the only day that its sentence names, unless it may be wanted now or lasts for days."""
    days = {day_of(it.values.get(time.name, "")) for it in beside for time in it.vocabulary.times[:1]} - {""}
    for time in reading.vocabulary.times[:1] if len(days) == 1 and not reading.vocabulary.last_day else ():
        own = reading.values.get(time.name, "")
        if not (names_a_day(own) or getattr(time, "now_within", None) or has("now|asap|in", own)):
            reading.values[time.name] = f"{min(days)} {own}".strip()


def _fields_by_role(vocabulary: Vocabulary) -> list[Field[Any] | None]:
    start, party = next(iter(vocabulary.times), None), next(iter(vocabulary.of(CountField)), None)
    # A city will do for an airport or an area, but not for a journey from door to door.
    ends = [
        it if it and (it.airport or it.role in (None, "area")) else None
        for it in (vocabulary.main_place, vocabulary.place("origin"))
    ]
    return [*ends, start, vocabulary.last_day, party]
