"""Recognises a bare yes or no in Spanish, Portuguese, French, German, Italian and Dutch.

Only the one word counts, with that language's please or thanks. A longer message is left to the agent, since "si" also
means "if", and "ja ja" is laughter or sarcasm.
"""

import re
from typing import NamedTuple

from sayso.core.yes_no.clauses import Clause
from sayso.core.yes_no.spelling import folded


class _Language(NamedTuple):
    """Patterns for one language's words. Each lists its own accents, since Portuguese "já" is not German "ja"."""

    yes: str
    no: str
    courtesy: str


_LANGUAGES = {
    "Spanish": _Language("s[ií]", "no", "por favor|porfa|(muchas )?gracias"),
    "Portuguese": _Language("sim", "n[aã]o", "por favor|(se )?faz favor|(muito )?obrigad[oa]"),
    "French": _Language("oui", "non", "s'?il (vous|te) pla[iî]t|svp|stp|merci( beaucoup| bien)?"),
    "German": _Language("ja", "nein", "bitte|gerne?|danke( ?sch(ö|oe?)n| sehr)?|vielen dank"),
    "Italian": _Language("s[iìí]|si'", "no", "per (favore|piacere|cortesia)|grazie( mille)?"),
    "Dutch": _Language("ja", "neen?", "graag|als(je|tu)blieft|a\\.?u\\.?b|bedankt|dank ?(je|u)( ?wel)?"),
}
_PAUSE = r"( ?(,|\.|!+) ?¡*| )"


def _bare(word: str, courtesy: str) -> str:
    return rf"¡*({word})({_PAUSE}({courtesy})){{0,2}}( ?!+|\.)?"


_BARE_YES = re.compile("|".join(_bare(it.yes, it.courtesy) for it in _LANGUAGES.values()))
_BARE_NO = re.compile("|".join(_bare(it.no, it.courtesy) for it in _LANGUAGES.values()))


def foreign_answer(text: str) -> Clause | None:
    """Return YES or NO if the whole of `text` is a bare yes or no in one of the languages."""
    text = folded(text)
    if _BARE_YES.fullmatch(text):
        return Clause.YES
    return Clause.NO if _BARE_NO.fullmatch(text) else None
