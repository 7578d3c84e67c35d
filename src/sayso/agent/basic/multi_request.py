"""Splits a message that asks for several things. Each gets its own plan, unless they are parts of one trip."""

import re
from dataclasses import dataclass, replace
from typing import Any

from sayso.agent.basic import unread_words
from sayso.agent.basic.english import any_of, clauses, has, meaningful
from sayso.agent.basic.phrases import names_a_day
from sayso.agent.basic.routing import Router, moves_the_user
from sayso.agent.basic.slot_filling import NUMBER, Reading
from sayso.agent.basic.turn import CHANGING, CORRECTING, Turn, ask
from sayso.agent.basic.vocabulary import Vocabulary
from sayso.agent.reasoner import Thought
from sayso.kit import CountField, Field, TextField
from sayso.resolve import places
from sayso.resolve.links import links_in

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
_AN_ORDER = (
    rf"^(i .* to )?(cancel|forget|scrap|drop|{CHANGING}|make) (it|that|((my|our|the) )?(\w+ )?booking)"
    r"|^(don't|do not|never) (let me )?spend|^keep me under|^cap (my|booking)"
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
    known = offered.union(("cancel", "forget", "ignore", "skip"), *(it.known for it in router.domains.values()))
    errands: list[str] = []
    for found in reversed([*re.finditer(_ERRAND, text)]):
        is_joined = has("and|also", text[found.start() : found.start("it")] + text[found.end() :][:7])
        is_unknown = (found["thing"] or found["verb"]).casefold() not in known and not meaningful(found["it"]) & offered
        rest = text[: found.start()] + text[found.end() :]
        if is_joined and is_unknown and meaningful(rest):
            text = rest
            errands.insert(0, found["it"])
    return text, errands


def without_unserved(turn: Turn, router: Router, installed: Router) -> tuple[str, tuple[str, ...]]:
    """Split off requests in domains with no provider, and name those. The rest is kept if it asks for something."""
    kept, unserved, is_served = "", [], True
    for joint, clause in clauses(turn.text):
        asked = asked_for(replace(turn, text=clause.strip()), installed)
        may_correct = asked and turn.current and installed.named_at(asked) is None and has(CORRECTING, turn.text)
        if asked and not may_correct:
            is_served = asked.vocabulary.name in router.domains
            unserved += [] if is_served else [asked.vocabulary.name]
        elif links_in(clause):
            is_served = True
        if is_served:
            kept += joint + clause if kept else clause
    if not unserved:
        return turn.text, ()
    rest = replace(turn, text=kept.strip())
    is_a_request = router.by_words([router.read(rest.text, name) for name in router.domains], turn.snapshot.zone)
    return rest.text if is_a_request or rest.says(_AN_ORDER) else "", tuple(unserved)


def ask_which_first(turn: Turn, router: Router) -> Thought | None:
    """Offer each half of a message that cancels or changes one thing and also asks for, or orders, another."""
    pieces = [(joint, replace(turn, text=clause.strip())) for joint, clause in clauses(turn.text)]
    orders = [at for at, (_, it) in enumerate(pieces) if it.says(_AN_ORDER)]
    wants = [at for at, (_, it) in enumerate(pieces) if orders and asked_for(it, router)]
    is_a_correction = any(pieces[at][1].says(r"^(?!cancel)\w+ (it|that)") for at in orders)
    if len(starts := sorted({*orders, *wants})) < 2 or is_a_correction:
        return None
    halves = (pieces[: starts[1]], pieces[starts[1] :])
    choices = [" ".join([half[0][1].text, *(f"{joint} {it.text}" for joint, it in half[1:])]) for half in halves]
    return ask("I take one change at a time. Which comes first?", choices)


def split(turn: Turn, router: Router) -> list[Want]:
    """Read each request in a message, and group those that form a trip. Return [] unless there are several."""
    shared, colon, listed = turn.text.partition(": ")
    parts = _parts(turn, listed, router) if colon else []
    if sum(part.sentence == 0 for part in parts) < 2:
        shared, parts = "", _parts(turn, turn.text, router)
    if len(parts) < 2:
        return []
    wants = [Want(_read(turn, router, part.text, part.domain)) for part in parts]
    listed_trip = [want for want, part in zip(wants, parts, strict=True) if part.sentence == 0]
    trip = listed_trip if shared else _trip_among(wants)
    if len(trip) < 2:
        return wants
    trip.sort(key=lambda want: not _takes_airports(want.reading.vocabulary))  # first, as others may take its times
    lead = trip[0].reading
    if not (shared or lead.values or lead.left):  # "a <noun> and a <noun> in Rome": what follows is for both
        last = wants[-1].reading
        shared = re.sub(rf"(?i)^.*?{any_of(last.vocabulary.nouns)}", "", last.sentence.text)
    source = _read(turn, router, shared, lead.vocabulary.name) if shared else lead
    for want in trip:
        want.reading.left = [it for it in want.reading.left if it not in shared]
    unread_words.open_questions(source)
    lead.left += source.left if shared else []
    for want in trip:
        want.plan = None if want is trip[0] else "same"
        _link_to_departure(want.reading, lead.vocabulary)
        _share_values(source, want.reading)
        _link_to_the_days_away(want.reading, lead)
    return trip + [want for want in wants if not any(want is it for it in trip)]


def ask_which_day(wants: list[Want]) -> Thought | None:
    """Ask when one request has only an hour and another names a day, which may or may not be meant for both."""
    times = [it.reading.values.get(time.name, "") for it in wants for time in it.reading.vocabulary.times[:1]]
    hours = [said for said in times if said and not names_a_day(said) and not has("now|asap|^in|^@.*", said)]
    if hours and any(names_a_day(said) and not has("today|tonight", said) for said in times):
        return ask(f'Which day is "{hours[0]}" on? Say it again, with a day for each thing.', [])
    return None


def _parts(turn: Turn, text: str, router: Router) -> list[_Part]:
    """Divide a message into one part for each request. A clause that asks for nothing new joins the part before it."""
    pieces = clauses(text)
    parts: list[_Part] = []
    opening, sentence, last = "", 0, None
    for joint, clause in pieces if len(pieces) > 1 else ():
        sentence += bool(re.search(_NEW_SUBJECT, joint))
        asked = asked_for(replace(turn, text=clause.strip()), router)
        if asked and (last is None or _are_separate_requests(last, asked, joint)):
            parts.append(_Part(asked.vocabulary.name, f"{opening}; {clause}".lstrip("; "), sentence))
            opening, last = "", asked
        elif parts:
            parts[-1].text += joint + clause
        else:
            opening += joint + clause
    return parts


def asked_for(turn: Turn, router: Router) -> Reading | None:
    """Return the reading of a clause that plainly asks for something."""
    clause = turn.text
    if not meaningful(clause) or has("(don't|do not|no longer) (need|want)", clause):
        return None
    reading = router.by_words([router.read(clause, name) for name in router.domains], turn.snapshot.zone)
    if reading is None:
        return None
    at = router.named_at(reading)
    reading.place_leftovers()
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
    reading.place_leftovers()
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


def _link_to_the_days_away(reading: Reading, lead: Reading) -> None:
    """Link days that were given for the lead step's journey to its arrival and its return, whenever those are."""
    ours, theirs = reading.vocabulary, lead.vocabulary
    if not (ours.last_day and _takes_airports(theirs)) or _takes_airports(ours):
        return
    ends = {"end": (ours.times[0], theirs.times[0]), "return_start": (ours.last_day, theirs.last_day)}
    for point, (field, source) in ends.items():
        if source and field.name in reading.values and reading.values[field.name] == lead.values.get(source.name):
            reading.values[field.name] = f"@{theirs.name}.{point}"


def _share_values(source: Reading, reading: Reading) -> None:
    """Fill in what `reading` does not say for itself from the fields of `source` that play the same role."""
    for theirs, ours in zip(_fields_by_role(source.vocabulary), _fields_by_role(reading.vocabulary), strict=True):
        said = source.values.get(theirs.name) if theirs else None
        if ours and said not in (None, ""):
            reading.values.setdefault(ours.name, said)
    for text in (it for it in reading.vocabulary.of(TextField) if it.name in source.values):
        reading.values.setdefault(text.name, source.values[text.name])


def _fields_by_role(vocabulary: Vocabulary) -> list[Field[Any] | None]:
    start, party = next(iter(vocabulary.times), None), next(iter(vocabulary.of(CountField)), None)
    # A city will do for an airport or an area, but not for a journey from door to door.
    ends = [
        it if it and (it.airport or it.role in (None, "area")) else None
        for it in (vocabulary.main_place, vocabulary.place("origin"))
    ]
    return [*ends, start, vocabulary.last_day, party]
