"""People's names, in any script. A name is split only where there is one way to split it."""

import re
import unicodedata

from sayso.core.text import folded, unaccented

_LONGEST_WORDS = 8
_MOST_FAMILY_WORDS = 4
_PARTICLE = re.compile(r"v[ao]n|de[lnr]?|della|d[aiou]|d[ao]s|l[ae]|l[ao]s|te[nr]|[ae]l|bin|binti|ibn|zu|af")
_JOINERS = "'.-\u200c\u200d"
# These letters are Latin, but airlines cannot print them.
_LIGATURES = str.maketrans({"Æ": "Ae", "æ": "ae", "Œ": "Oe", "œ": "oe", "Þ": "Th", "þ": "th", "Ð": "D", "ð": "d"})
_LAST_LATIN_LETTER = "ž"


def is_a_word(text: str) -> bool:
    """Say whether this could be one word of a name: letters, with their marks and the signs that join them."""
    kinds = [unicodedata.category(it)[0] for it in text if it not in _JOINERS]
    return "L" in kinds and set(kinds) <= {"L", "M"}


def is_a_name(text: str) -> bool:
    words = text.replace(",", " ").split()
    return 0 < len(words) <= _LONGEST_WORDS and all(map(is_a_word, words))


def split(name: str) -> tuple[str, str | None]:
    """Return the given names and the family name. Where the split is in doubt, the first holds all of it."""
    words = name.replace(",", " ").split()
    is_wide = any(unicodedata.east_asian_width(letter) == "W" for letter in name)  # these put the family name first
    has_particles = name != name.lower() and all(map(_PARTICLE.fullmatch, words[1:-1]))
    is_plain = len(words) > 1 and (len(words) == 2 or has_particles) and not _PARTICLE.fullmatch(words[0])
    if is_plain and not (is_wide or "," in name):
        return words[0], " ".join(words[1:])
    return " ".join(words), None


def ways_to_split(name: str) -> list[tuple[str, str]]:
    """List the given names and family name that a whole name could have, the commonest way first."""
    words = name.split()
    cuts = range(len(words) - 1, max(len(words) - 1 - _MOST_FAMILY_WORDS, 0), -1)
    ways = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in cuts if not _PARTICLE.fullmatch(words[cut - 1])]
    return [*ways, (" ".join(words[1:]), words[0])] if len(words) > 1 else []


def without_family_name(name: str, family: str) -> str:
    """Take the family name off either end of a whole name, if it is there."""
    words, size = name.split(), len(family.split())
    for part, rest in ((words[-size:], words[:-size]), (words[:size], words[size:])):
        if rest and folded(" ".join(part)) == folded(family):
            return " ".join(rest)
    return name


def is_latin(name: str) -> bool:
    """Say whether a ticket can carry this spelling."""
    return max(name, default="") <= _LAST_LATIN_LETTER and name == name.translate(_LIGATURES)


def without_accents(name: str) -> str:
    return unaccented(name.translate(_LIGATURES))
