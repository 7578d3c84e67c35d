"""Fills a domain's fields from a sentence, by their types. Values stay as words, for the scaffold to resolve."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from sayso import kit
from sayso.agent.basic import people, phrases
from sayso.agent.basic.english import FILLERS, GAP, HELD, Sentence, any_of, has, meaningful, words
from sayso.agent.basic.vocabulary import Vocabulary
from sayso.resolve import places
from sayso.resolve.counts import read_count, read_position
from sayso.resolve.links import links_in
from sayso.resolve.people import split_relation
from sayso.resolve.times import find_times

Words = Collection[str]

NUMBER = r"(?:[0-9]{1,3}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
ARRIVING = r"be (?:there|at|in|home)|get there|arriv\w+"
LEAVING = r"leav\w+|depart\w*"

_NOT_A_RATE = r"(?<!\d )(?<!dollars )(?<!bucks )(?<!euros )(?<!pounds )"
_LENGTH = rf"(?P<count>{NUMBER}|{_NOT_A_RATE}a)[ -](?P<unit>night|day|week)s?"
_WHENEVER = r"whenever|any ?(?:other )?(?:time|day)|(?:another|other) days?|(?:next|first) (?:free|available)"
_RULED_OUT = r"(?:not(?! before| after)|instead of|rather than|don't (?:want|need)) (?:(?! but | to | from )[^,.;!?])+"
_WITHOUT = r"no|non|zero|0|without|remove|drop|skip|lose|take (?:off|out)|get rid of"
_OTHER_EVENT = r"\w+'s|is|starts|begins|leaves|departs|takes off|boards|catch|(have|got) an?|for (my|our)"
_ROLE_CUES = {"origin": ("from",), "destination": ("to",), None: ("in", "near", "around")}
_BEFORE_A_VERB = r"(?:want|like|need|have|wish|love|able|sorry|trying|looking|how|got|hoping|planning|place|some\w+) $"


@dataclass
class Reading:
    """What one sentence says when it is read as a request in one domain."""

    vocabulary: Vocabulary
    sentence: Sentence
    payments: Words
    known: frozenset[str]
    """Words that hold no detail in themselves, so that nothing is lost by passing over them."""
    asked: Words = ()
    """The fields that the current step has questions about."""
    values: dict[str, Any] = field(default_factory=dict)
    """The fields that were filled, as arguments for the domain's `find` tool."""
    provider: str | None = None
    details: str = ""
    location: str = ""
    nicknames: dict[str, str] = field(default_factory=dict)
    """The user's own places, by name. Like `details` and `location`, these are facts about the user."""
    ruled_out: str = ""
    unwanted: list[str] = field(default_factory=list)
    """The fields of the choices that were turned down."""
    second: str = ""
    left: list[str] = field(default_factory=list)
    """The phrases that were not understood."""

    @property
    def has_main_place(self) -> bool:
        main = self.vocabulary.main_place
        return main is not None and main.name in self.values

    def is_a_place(self, phrase: str) -> bool:
        """Say whether a phrase is a place even with no cue. A city counts only if the domain needs no exact spot."""
        main = self.vocabulary.main_place
        takes_cities = main is not None and (main.airport or (main.role != "destination" and phrase.istitle()))
        could_be_a_city = takes_cities and len(phrase) > 3
        return phrases.is_surely_a_place(phrase) or (could_be_a_city and phrases.airport_of(phrase) is not None)

    def fill(self, field: kit.Field[Any], phrase: str) -> None:
        """Give a leftover phrase to a field."""
        self.left.remove(phrase)
        if isinstance(field, kit.PersonField):
            self.details = phrase
        else:
            self.values[field.name] = value_for(field, phrase)

    def place_leftovers(self) -> None:
        """Fill a new request's empty fields with sure places, and its one needed text with its one name."""
        main, origin = self.vocabulary.main_place, self.vocabulary.place("origin")
        is_a_visit = not (origin or self.vocabulary.last_day)  # which is "for" a person, and never for a place
        for phrase in [phrase for phrase in self.left if self.is_a_place(phrase)]:
            if is_a_visit and f"for {phrase}" in self.sentence.text:
                continue
            if main and main.name not in self.values:
                self.fill(main, phrase)
            elif origin and origin.name not in self.values and f"{phrase} to " in self.sentence.text:
                self.fill(origin, phrase)
        needed = [it for it in self.vocabulary.of(kit.TextField) if it.required and it.name not in self.values]
        names = [phrase for phrase in self.left if phrase.istitle()]
        if len(needed) == len(names) == 1:
            self.fill(needed[0], names[0])

    @property
    def has_a_link(self) -> bool:
        return any(link.name in self.values for link in self.vocabulary.of(kit.LinkField))


def read(text: str, vocabulary: Vocabulary, payments: Words = (), familiar: Words = (), asked: Words = ()) -> Reading:
    """Fill a domain's fields from text. Distinctive phrases go first, so a place's name ends where one of them was."""
    it = Reading(vocabulary, Sentence(text), payments, vocabulary.known.union(familiar, ["only", "add"]), asked)
    for link, found in zip(vocabulary.of(kit.LinkField), links_in(text), strict=False):
        it.values[link.name] = found.address
        it.sentence.use(*found.span)
    for detail in vocabulary.details:
        if labelled := it.sentence.take(rf"{any_of((detail.name, detail.label))}: (?P<it>[^;{GAP}]+)"):
            it.values[detail.name] = labelled["it"]
        elif [*asked] == [detail.name] and (answer := it.sentence.take(r"^[^\s:]+(?: [^\s:]+){0,3}$")):
            it.values[detail.name] = answer[0]
    it.sentence.take("good (?:morning|afternoon|evening)")
    for address in it.sentence.find(phrases.ADDRESS):  # its numbers are no counts or times, and its commas no breaks
        it.sentence.use(*address.span(), HELD)
    is_asked = any(person.name in asked for person in vocabulary.of(kit.PersonField))
    it.details = people.take_details(it.sentence, it.known, is_asked=is_asked)
    for step in (_set_aside, _provider, _payment, _counts_with_units, _length, _times, _round_trip, _numbers):
        step(it)
    for step in (_address_towns, _labelled, _counts, _whereabouts, _cued, _choices, _someone_else):
        step(it)
    it.left = it.sentence.remains(it.known)
    return it


def value_for(field: kit.Field[Any], said: str) -> str | int | None:
    """Convert words that are known to be meant for a field into the value that its tool takes."""
    if isinstance(field, kit.ChoiceField):
        named = (name for word, name in _words_of(field) if has(f"{re.escape(word)}s?", said))
        return next(named, re.sub(r"(?i)^an? ", "", said) if field.open else None)
    return read_count(said) if isinstance(field, kit.CountField) else said


def _set_aside(it: Reading) -> None:
    """Take out the phrases whose details would be wrong in any field: what is not wanted, and a second request."""
    more = "another" if it.vocabulary.last_day else "back|return|another"
    if second := it.sentence.take(rf"and (?:then )?(?:\w+ ){{0,2}}(?:{more})[^;]*"):
        it.second = it.sentence.text[second.start() : second.end()]
    if ruled_out := it.sentence.take(_RULED_OUT):
        it.ruled_out = it.sentence.text[slice(*ruled_out.span())]
        closed_choices = (one for one in it.vocabulary.of(kit.ChoiceField) if not one.open)
        it.unwanted += (one.name for one in closed_choices if value_for(one, it.ruled_out))


def _provider(it: Reading) -> None:
    """Find the provider that is named. A name that is also a noun is left to be read, and any other needs a cue."""
    named = [name for name in it.vocabulary.providers if name in it.vocabulary.nouns and has(name, it.sentence.rest)]
    named += [name for name in it.vocabulary.providers if name not in named and it.sentence.take(f"(?:use|try) {name}")]
    it.provider = named[0] if len(named) == 1 and len(it.vocabulary.providers) > 1 else None


def _payment(it: Reading) -> None:
    for payment in it.vocabulary.of(kit.PaymentField)[:1]:
        cue, owner = rf"{any_of(payment.cues)}(?: it)?(?: to)? ", r"(?:(?:my|the|our|a) )?"
        labels = any_of(meaningful(" ".join(it.payments)))
        named = it.sentence.take(rf"(?:{cue}|to )?{owner}(?P<it>(?!(?:my|the|a|by|this|that) )\w+ (?:account|card))")
        if named := named or it.sentence.take(rf"{cue}{owner}(?P<it>{labels})"):
            it.values[payment.name] = named["it"]


def _counts_with_units(it: Reading) -> None:
    """Read a number with its unit. The domain's own words may stand between the two, and are left to be read."""
    between = rf"(?:{any_of(it.vocabulary.nouns | it.vocabulary.choices)} ){{0,3}}?"
    for count in it.vocabulary.of(kit.CountField):
        number, unit = rf"(?:{any_of(count.cues)} )?(?P<it>{NUMBER})[ -]?", any_of(count.units)[2:]
        for match in it.sentence.find(rf"{number}(?P<between>{between}){unit}")[:1]:
            it.values[count.name] = read_count(match["it"])
            it.sentence.use(match.start(), match.start("between"))
            it.sentence.use(match.end("between"), match.end())


def _counts(it: Reading) -> None:
    for count in it.vocabulary.of(kit.CountField):
        match = count.name not in it.values and it.sentence.take(rf"{any_of(count.cues)} (?P<it>{NUMBER})(?![:.]\d)")
        if match:
            it.values[count.name] = read_count(match["it"])
        elif count.default == 1 and it.sentence.take("(?:just|only) (?:me|myself)(?! and)"):
            it.values.setdefault(count.name, 1)


def _length(it: Reading) -> None:
    """Read a length, such as "for three nights". "In two days" and "a week from Friday" are dates, and are left."""
    if last := it.vocabulary.last_day:
        back = rf"{any_of(last.cues)} (?:in|after) "
        lead = rf"{back}|for |(?<!in )(?!\w+ (?:day|week)s? (?:from|on|after|ago|earlier|later))"
        if match := it.sentence.take(rf"(?:{lead}){_LENGTH}(?: later)?"):
            it.values[last.name] = f"{match['count']} {match['unit']}s"


def _round_trip(it: Reading) -> None:
    """Read whether a way back is wanted. One with no day is passed on as said, so that the scaffold asks for a day."""
    if (last := it.vocabulary.last_day) and not last.required:
        if it.sentence.take(rf"(?:no|without an?|drop the) {any_of(last.cues)}|(?:make it|just|only) one[ -]way"):
            it.values.setdefault(last.name, "")
        elif wanted := it.sentence.take(r"round[ -]?trip|and back|a return(?! \w+ \W*$)"):
            it.values.setdefault(last.name, wanted[0])


def _numbers(it: Reading) -> None:
    """Read a text field that lists a number for each item. If one is missing, pass on a cue for each, to be asked."""
    for text in (text for text in it.vocabulary.of(kit.TextField) if text.name != it.vocabulary.domain.seller):
        cue, listed = any_of(text.cues), rf"{NUMBER}(?:(?:,? and |, ?| & ){NUMBER})*"
        may_be_a_count = has(f"^{NUMBER}$", it.sentence.rest) and any(
            count.name in it.asked for count in it.vocabulary.of(kit.CountField)
        )
        is_asked = text.name in it.asked and text.cues and not may_be_a_count
        if is_asked and (bare := it.sentence.take(rf"^(?:they're )?{listed}\W*$")):
            it.values[text.name] = _as_digits(bare[0])
        pattern = rf"(?:(?P<count>{NUMBER}|an?|my|our) )?(?P<cue>{cue})(?:[ ,(]+{cue})*(?:[ ,:(]+(?P<listed>{listed}))?"
        found = [match for match in it.sentence.find(pattern) if match["count"] or match["listed"]]
        for match in found:
            numbers = _as_digits(match["listed"] or "")
            is_in_years = not has("months?", it.sentence.rest)
            wanted = read_count(match["count"] or "") or 1
            is_whole = is_in_years and len(found) == 1 and len(words(numbers)) >= wanted
            it.values[text.name] = numbers if is_whole else ", ".join([match["cue"]] * wanted)
            it.sentence.use(*match.span())


def _as_digits(text: str) -> str:
    return ", ".join(str(read_count(word)) for word in re.findall(rf"(?i)\b{NUMBER}\b", text))


def _times(it: Reading) -> None:
    """Give each time phrase to the field that it is cued for, or the next free one. The last field takes any extra."""
    fields = it.vocabulary.times
    text, last, target = it.sentence.rest, it.vocabulary.last_day, None
    for start, end in find_times(text.replace(GAP, ";")) if fields else ():
        said, before = text[start:end], text[:start]
        cued = _cued_for(fields, it.sentence.rest[:start], said)
        it.sentence.use(start, end)
        ends = phrases.two_days(said)
        if last and last.after and ends:
            it.values[last.after], it.values[last.name] = ends
            continue
        free = sorted((one for one in fields if one.name not in it.values), key=lambda one: one.name not in it.asked)
        target = cued or (target if target and not phrases.names_a_day(said) else (free or fields[-1:])[0])
        said = re.sub(r"(?i)^(?:from|until|till|in(?= \w+day)) ", "", said) if last else said
        it.values[target.name] = f"{it.values.get(target.name, '')} {said}".strip()
        if getattr(target, "arrival_buffer", None) is not None and (
            means := _arrival_or_departure(target, said, before)
        ):
            it.values[f"{target.name}_means"] = means
    if target:
        it.sentence.take("(?:at )?(?:the )?same time")  # another day keeps its hour, and a new request is asked for one
    for window in (one for one in it.vocabulary.of(kit.WindowField) if one.span == "any"):
        if window.name not in it.values and it.sentence.take(_WHENEVER):
            it.values[window.name] = "asap"
    if target and (whenever := it.sentence.take(_WHENEVER)) and has("(an)?other", whenever[0]):
        it.second = it.second or whenever[0]
    takes_parts = any(window.span != "date" for window in it.vocabulary.of(kit.WindowField))
    if takes_parts and (part := it.sentence.take("(?:morning|afternoon|evening)s?(?: only)?")):
        day = _cued_for(fields, part.string[: part.start()], part[0]) or fields[0]
        it.values[day.name] = f"{it.values.get(day.name, '')} {part[0]}".strip()


def _cued_for(fields: Sequence[kit.Field[Any]], before: str, said: str) -> kit.Field[Any] | None:
    """Return the field whose cue is nearest before a time phrase. The cue may be the phrase's own first word."""
    lead = f"{before.rpartition(GAP)[2]}{said.partition(' ')[0]}"
    cues = ((field, re.search(rf"(?i).*({any_of(field.cues)})([ ,:]+\S+){{0,3}}$", lead)) for field in fields)
    ends = {cue.end(1): field for field, cue in cues if cue}
    return ends[max(ends)] if ends else None


def _arrival_or_departure(field: kit.Field[Any], said: str, before: str) -> str | None:
    clause = re.split(r"[,;.] | and ", before)[-1]
    signs = (
        (None, has(_OTHER_EVENT, clause) and not has(any_of(words(field.label)), clause)),
        ("arrival", has(ARRIVING, clause)),
        ("departure", has(rf"({LEAVING}|{any_of(field.cues)})( \w+)?\W*$", clause)),
        ("arrival", has("by|before", said)),
        ("departure", has(r"at|around|in (?!the)\w+|from now", said) and not has("^for", said)),
    )
    return next((means for means, shown in signs if shown), None)


def _address_towns(it: Reading) -> None:
    """Join to an address the unknown words that follow its comma, which say where it is."""
    word = rf"(?!(?:home|work|\w+ is)\b|{any_of((it.known | it.vocabulary.choices) - {'new'})})\w[\w'-]*"
    for address in it.sentence.find(rf"{HELD}+\.?(?:, {word}(?: {word}){{0,2}})+"):
        it.sentence.use(*address.span(), HELD)


def _labelled(it: Reading) -> None:
    """Read the fields that are called by name: "change the <label> to ...", "<label>: ..."."""
    for target in sorted(it.vocabulary.fields, key=lambda field: -len(field.label)):
        names = any_of((target.label, target.name, *([target.type] if target.type == "time" else [])))
        for label in it.sentence.find(rf"{names}(?::| is| to| should be)(?= \S)"):
            said = phrases.name_at(it.sentence.rest, label.end() + 1, FILLERS - {"one"})
            said = it.sentence.text[label.end() + 1 :][: len(said)]
            value = value_for(target, said) if said else None
            if value is not None and target.name not in it.values:
                it.values[target.name] = value
                it.sentence.use(label.start(), label.end() + 1 + len(said))


def _whereabouts(it: Reading) -> None:
    naming_a_place = rf"(?:(?:my|our|the) )?(?P<name>\w+)(?: address)?(?: is at| is|'s at|:|,(?= [\d{HELD}]))(?= \S)"
    for own in it.sentence.find(naming_a_place):
        if places.is_nickname(own["name"]) and (address := _place_after(it, own)):
            it.nicknames[places.nickname_key(own["name"])] = address
            if own[0].endswith(","):  # "home, 12 Elm Street" also says where to
                it.sentence.rest = it.sentence.rest[: own.start()] + own[0] + it.sentence.rest[own.end() :]
    for lead, nickname in (("i live (?:at|on|in)|my address is", "home"), ("i work (?:at|on|in)", "work")):
        for match in it.sentence.find(lead):
            if address := _place_after(it, match):
                it.nicknames[nickname] = address
    for match in it.sentence.find(r"(?:i'm|i am|we're|we are)(?: now| currently)? (?:at|in|on|outside|near|(?=home))"):
        it.location = it.location or _place_after(it, match)


def _cued(it: Reading) -> None:
    """Read places and free text, which only their cues can find."""
    cues: dict[str, kit.Field[Any]] = {cue: text for text in it.vocabulary.of(kit.TextField) for cue in text.cues}
    cues |= {
        cue: place
        for place in it.vocabulary.of(kit.PlaceField)
        for cue in place.cues + (_ROLE_CUES[None if place.role == "area" else place.role] if place.searched else ())
    }
    targets = {cue.casefold(): target for cue, target in cues.items()}
    for cue in it.sentence.find(any_of(cues)):
        target, rest = targets.get(cue[0].casefold()), it.sentence.rest
        is_infinitive = re.search(f"(?i){_BEFORE_A_VERB}", rest[: cue.start()]) and cue[0].casefold() == "to"
        if target is None or target.name in it.values or is_infinitive or rest[cue.start()] == GAP:
            continue
        if target.type == "text" and (name := _name_after(it, cue)):
            it.values[target.name] = name
        elif target.type == "place" and (place := _place_after(it, cue)):
            it.values[target.name] = place


def _place_after(it: Reading, lead: re.Match[str]) -> str:
    rest, vocabulary = it.sentence.rest, it.vocabulary
    start = lead.end() + rest.startswith(" ", lead.end())
    stops = tuple(cue for field in vocabulary.fields for cue in field.cues if " " in cue or field.type == "text")
    trailing = FILLERS.union(vocabulary.choices, *(field.cues for field in vocabulary.of(kit.WindowField)))
    name = phrases.name_at(rest, start, trailing | vocabulary.nouns if vocabulary.last_day else trailing, stops)
    if not name or not phrases.could_be_a_place(name):
        return ""
    it.sentence.use(lead.start(), start + len(name))
    return it.sentence.text[start : start + len(name)]


def _name_after(it: Reading, cue: re.Match[str]) -> str:
    """Take the name after a cue, unless it is a kind of thing, an address or one of the user's own places."""
    stops = tuple(cue for place in it.vocabulary.of(kit.PlaceField) for cue in place.cues)
    name = phrases.name_at(it.sentence.rest, cue.end() + 1, FILLERS, stops)
    if set(words(name)) <= it.known or has("^an?", name) or places.is_nickname(name) or HELD in name:
        return ""
    it.sentence.use(cue.start(), cue.end() + 1 + len(name))
    return name


def _choices(it: Reading) -> None:
    known = it.known | it.vocabulary.choices
    negated = rf"(?i)\b(?:{_WITHOUT})(?: an?| any| the| my)?[ -](?:{any_of(it.vocabulary.choices)} )?$"
    for choice in it.vocabulary.of(kit.ChoiceField):
        ending = "(?:'?s)?" if choice.open else ""
        for word, name in _words_of(choice):
            for match in it.sentence.find(rf"{re.escape(word)}{ending}(?= (?P<next>\w+)|)"):
                before, following = it.sentence.rest[: match.start()], (match["next"] or "").casefold()
                stands_alone = not following or following in known or phrases.is_surely_a_place(following)
                if not (stands_alone or choice.open) or (read_position(match[0]) and has("the $", before)):
                    continue
                if negation := re.search(negated, before):
                    it.unwanted.append(choice.name)
                    it.ruled_out = it.ruled_out or it.sentence.text[negation.start() : match.end()]
                    it.sentence.use(negation.start(), match.end())
                elif it.values.setdefault(choice.name, name) == name:
                    it.sentence.use(*match.span())


def _words_of(choice: kit.ChoiceField) -> list[tuple[str, str]]:
    """Pair each word with the choice that it means. A phrase comes before the single words in it.

    A word such as "first" is left out, since it more often means a place in a list.
    """
    pairs = [(word, name) for name, others in choice.choices.items() for word in (name, *others)]
    pairs = [pair for pair in pairs if pair[0].isdigit() or read_position(pair[0]) is None]
    return sorted(pairs, key=lambda pair: -pair[0].count(" "))


def _someone_else(it: Reading) -> None:
    """Read who the booking is for, when it is for someone else and the user is not going too."""
    for_someone = (
        r"(?:^|(?:for|book|get|take|find) )(?P<who>(?:my|our) \w+)(?! and (?:me|my|i)\b| is (?:coming|joining))"
    )
    for person in (first for first in it.vocabulary.of(kit.PersonField)[:1] if first.most == 1):
        for match in it.sentence.find(for_someone):
            if split_relation(match["who"])[0] and person.name not in it.values:
                name = re.match(r"(?: [A-Z][a-z]+){0,2}", it.sentence.rest[match.end() :])
                it.values[person.name] = match["who"] + (name[0] if name else "")
                it.sentence.use(match.start(), match.start("who") + len(it.values[person.name]))
        if person.name in it.values and "born_on" in person.parts:  # the birth date will be asked, so skip the age
            it.sentence.take(rf"(?:s?he|who)(?:'s| is) {NUMBER}(?: years old)?")
