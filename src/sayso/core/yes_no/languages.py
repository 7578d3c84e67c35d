"""Recognises a bare yes, no, "ok" or order in Spanish, Portuguese, French, German, Italian and Dutch.

Only those count, with that language's please or thanks. A longer message is left to the agent, since "si" also means
"if", and "ja ja" is laughter or sarcasm.
"""

import re
from functools import cache
from typing import NamedTuple

from sayso.core.yes_no.clauses import Clause
from sayso.core.yes_no.spelling import lowered


class _Language(NamedTuple):
    """Patterns for one language's words. Each lists its own accents, since Portuguese "já" is not German "ja"."""

    yes: str
    no: str
    courtesy: str
    ok: str
    book: str
    cancel: str
    """The two orders, as in "cancel it". A bare "cancel" may be aimed at the card."""


_LANGUAGES = {
    "Spanish": _Language(
        yes="s[ií]",
        no="no",
        courtesy="por favor|porfa|(muchas )?gracias",
        ok="vale|de acuerdo",
        book="res[eé]rval[oa]",
        cancel="(canc[eé]|an[uú])lal[oa]",
    ),
    "Portuguese": _Language(
        yes="sim",
        no="n[aã]o",
        courtesy="por favor|(se )?faz favor|(muito )?obrigad[oa]",
        ok="de acordo|combinado",
        book="pode reservar",
        cancel="pode cancelar",
    ),
    "French": _Language(
        yes="oui",
        no="non",
        courtesy="s'?il (vous|te) pla[iî]t|svp|stp|merci( beaucoup| bien)?",
        ok="d'?accord",
        book="r[eé]servez?[- ]l[ea]",
        cancel="annulez?[- ]l[ea]",
    ),
    "German": _Language(
        yes="ja",
        no="nein",
        courtesy="bitte|gerne?|danke( ?sch(ö|oe?)n| sehr)?|vielen dank",
        ok="einverstanden",
        book="buche? (es|das)",
        cancel="storniere? (es|das)",
    ),
    "Italian": _Language(
        yes="s[iìí]|si'",
        no="no",
        courtesy="per (favore|piacere|cortesia)|grazie( mille)?",
        ok="d'?accordo",
        book="prenotal[oa]",
        cancel="(annu|cance)llal[oa]",
    ),
    "Dutch": _Language(
        yes="ja",
        no="neen?",
        courtesy="graag|als(je|tu)blieft|a\\.?u\\.?b|bedankt|dank ?(je|u)( ?wel)?",
        ok="akkoord",
        book="boek het",
        cancel="annuleer het",
    ),
}
_PAUSE = r"( ?(,|\.|!+) ?¡*| )"
_END = r"( ?!+|\.)?"


@cache
def _answers(verb: str) -> tuple[tuple[Clause, re.Pattern[str]], ...]:
    """Return each kind of answer to a card that would `verb` something, with its pattern."""
    answers = []
    for it in _LANGUAGES.values():
        courtesy = f"({_PAUSE}({it.courtesy})){{0,2}}"
        answers += [(Clause.YES, f"({it.yes}){courtesy}"), (Clause.NO, f"({it.no}){courtesy}")]
        answers += [(Clause.OK, it.ok)]  # with thanks, it may be a goodbye
        if order := {"book": it.book, "cancel": it.cancel}.get(verb):
            answers += [(Clause.YES, f"({it.yes}){_PAUSE}({order}){courtesy}")]
            answers += [(Clause.ORDER, f"(({it.ok}){_PAUSE})?({order}){courtesy}")]
    return tuple((clause, re.compile(f"¡*({pattern}){_END}")) for clause, pattern in answers)


def foreign_answer(text: str, verb: str) -> Clause | None:
    """Return what the whole of `text` says to a card that would `verb` something, if it is one of those answers."""
    text = lowered(text)
    return next((clause for clause, pattern in _answers(verb) if pattern.fullmatch(text)), None)
