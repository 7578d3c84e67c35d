"""The vocabulary of addresses: enough to tell a street or a venue from a common noun or gibberish."""

import re
import unicodedata

Words = list[str]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _map(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


STREET_TYPES = _set(
    """street avenue road boulevard lane drive way place court terrace square parkway highway alley circle crescent
    row rue calle avenida via rua strasse platz"""
)
NAMED_STREETS = _set("broadway bowery embarcadero bridgeway piccadilly strand")
STREET_ENDINGS = ("strasse", "straat", "gracht", "allee", "damm", "platz", "weg")
SPELLED_OUT = _map(
    """st=street ave=avenue av=avenue rd=road blvd=boulevard ln=lane dr=drive pl=place ct=court sq=square
    pkwy=parkway hwy=highway n=north s=south e=east w=west stn=station bldg=building centre=center theater=theatre
    first=1st second=2nd third=3rd fourth=4th fifth=5th sixth=6th seventh=7th eighth=8th ninth=9th tenth=10th"""
)
VENUE_KEYS = _map(
    """restaurant=amenity cafe=amenity bar=amenity pub=amenity hospital=amenity clinic=amenity dentist=amenity
    pharmacy=amenity school=amenity college=amenity university=amenity library=amenity theatre=amenity
    cinema=amenity bank=amenity hotel=tourism motel=tourism hostel=tourism museum=tourism gallery=tourism
    zoo=tourism aquarium=tourism station=railway stadium=leisure park=leisure garden=leisure fitness_centre=leisure
    mall=shop bakery=shop supermarket=shop hairdresser=shop apartments=building church=building commercial=building"""
)
VENUE_SYNONYMS = _map(
    """bistro=restaurant grill=restaurant diner=restaurant kitchen=restaurant steakhouse=restaurant pizza=restaurant
    pizzeria=restaurant trattoria=restaurant sushi=restaurant coffee=cafe tavern=pub lounge=bar club=bar inn=hotel
    resort=hotel suites=hotel dental=dentist terminal=station arena=stadium gardens=garden gym=fitness_centre
    market=supermarket salon=hairdresser apartment=apartments cathedral=church tower=commercial hall=commercial
    center=commercial building=commercial plaza=commercial"""
)
COMMON = _set(
    """a an the my our your his her their this that some any to from at in on of for and near nearest nearby closest
    local usual same other next good nice best cheap home house work office airport shop store train bus subway gas
    police shopping city town downtown here there somewhere me mom moms dad dads friend friends please am pm oclock
    minute minutes min mins hour hours day days today tonight tomorrow people person passengers seats dollars"""
)
NUMBER_LAST_COUNTRIES = _set("BR DE ES IT MX NL")
FICTIONAL = _set("narnia mordor hogwarts neverland wakanda")
SMALL = _set("of the and at on in de du la del den")

_UNIT = re.compile(r"(#|\b(apt|apartment|suite|ste|unit|floor|flat|terminal)\b\.?\s*#?)\s*([a-z]?\d[\w-]*|[a-z]\b)")
_GIBBERISH = re.compile(
    r"""asdf|sdfg|dfgh|fghj|ghjk|hjkl|qwer|uiop|zxcv|xcvb  # a run along the keyboard
    | ^(?!mc|sch)[b-df-hj-np-tv-xz]{5} | q[xz] | xq        # letters that nobody could say
    | ([a-z])\1{3}                                         # a key held down""",
    re.VERBOSE,
)


def split(text: str) -> Words:
    """Lower-case words without flat numbers or punctuation, and with abbreviations spelled out."""
    text = _UNIT.sub(" ", text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace(".", ""))
    words = re.findall(r"\w+(?:['-]\w+)*", text)
    # At the start of a name, "St" is a saint and "Dr" a doctor.
    starts_name = 1 if words and is_house_number(words[0]) and len(words) > 2 else 0
    return [w if i == starts_name and w in ("st", "dr") else SPELLED_OUT.get(w, w) for i, w in enumerate(words)]


def fold(word: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", word.casefold()) if letter.isalnum())


def key(words: Words) -> str:
    """What two spellings of one name have in common."""
    return " ".join(fold(word) for word in words if word != "the")


def title(words: Words) -> str:
    def cased(i: int, word: str) -> str:
        if word in ("nw", "ne", "sw", "se"):
            return word.upper()
        return word if i and word in SMALL else "-".join(map(str.capitalize, word.split("-")))

    return " ".join(cased(i, word) for i, word in enumerate(words))


def is_house_number(word: str) -> bool:
    return re.fullmatch(r"\d{1,5}(-\d{1,4}|[a-z])?", word) is not None


def is_street_type(word: str) -> bool:
    return word in STREET_TYPES or word in NAMED_STREETS or fold(word).endswith(STREET_ENDINGS)


def is_nonsense(word: str) -> bool:
    return word in FICTIONAL or (word.isalpha() and _GIBBERISH.search(word) is not None)


def venue_tag(word: str) -> str | None:
    value = VENUE_SYNONYMS.get(fold(word), fold(word))
    return f"{VENUE_KEYS[value]}:{value}" if value in VENUE_KEYS else None


def is_proper(word: str) -> bool:
    """Whether the word could be what sets one street or venue apart from the others."""
    return fold(word) not in COMMON and not word.isdigit()
