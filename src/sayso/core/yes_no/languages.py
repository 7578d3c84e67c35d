"""Recognises a plain yes or no in Spanish, Portuguese, French, German, Italian and Dutch.

The whole message must be made of one language's phrases, each of which counts as its like does in English. No phrase
may mean something else in another of the languages, as German "prima" does in Italian ("earlier").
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
    go_ahead: str
    praise: str
    content: str
    """As in "it's fine", which may decline, and so needs a yes beside it."""
    book: str
    cancel: str
    """The two orders, as in "cancel it". A bare "cancel" may be aimed at the card."""


_LANGUAGES = {
    "Spanish": _Language(
        yes="(que )?s[ií]|claro|por supuesto|(lo )?confirmo|confirmad[oa]",
        no="no",
        courtesy="por favor|porfa|(muchas )?gracias",
        ok="vale|de acuerdo|venga|listo",
        go_ahead="dale|adelante|h[aá]zlo",
        praise="perfecto|genial|estupendo|excelente|correcto|exacto|muy bien|me parece (bien|perfecto)",
        content="(est[aá]|todo) bien",
        book="res[eé]rval[oa]",
        cancel="(canc[eé]|an[uú])lal[oa]",
    ),
    "Portuguese": _Language(
        yes="(claro que )?sim|claro|com certeza|(eu )?confirmo|confirmad[oa]|pode confirmar",
        no="n[aã]o",
        courtesy="por favor|(se )?faz favor|(muito )?obrigad[oa]",
        ok="de acordo|combinado|certo|beleza",
        go_ahead="pode (seguir|avan[cç]ar)|v[aá] em frente",
        praise="perfeito|[oó]p?timo|excelente|exac?to|isso mesmo|muito bem",
        content="(es)?t[aá] (bem|bom)|tudo (bem|certo)",
        book="pode reservar",
        cancel="pode cancelar",
    ),
    "French": _Language(
        yes="oui|ouais|bien s[uû]r|absolument|je confirme",
        no="non",
        courtesy="s'?il (vous|te) pla[iî]t|svp|stp|merci( beaucoup| bien)?",
        ok="d'?accord|entendu",
        go_ahead="vas[- ]y|allez[- ]y",
        praise="(c'?est )?parfait|tr[eè]s bien|g[eé]nial|super|exactement|[cç]a (marche|me va)",
        content="c'?est bon",
        book="r[eé]servez?[- ]l[ea]",
        cancel="annulez?[- ]l[ea]",
    ),
    "German": _Language(
        yes="ja|jawohl|(na )?klar|nat[uü]rlich|ich best[aä]tige|best[aä]tigt",
        no="nein",
        courtesy="bitte|gerne?|danke( ?sch(ö|oe?)n| sehr)?|vielen dank",
        ok="einverstanden|in ordnung",
        go_ahead="mach (das|es)|leg los",
        praise="perfekt|super|genau|sehr gut|klingt gut|(das )?passt",
        content="alles gut",
        book="buche? (es|das)",
        cancel="storniere? (es|das)",
    ),
    "Italian": _Language(
        yes="(certo che )?(s[iìí]|si')|certamente|confermo|confermato",
        no="no",
        courtesy="per (favore|piacere|cortesia)|grazie( mille)?",
        ok="d'?accordo|certo",
        go_ahead="procedi( pure)?|vai pure|fallo",
        praise="perfetto|ottimo|esatto|(va )?benissimo|va bene",
        content="tutto (bene|a posto)",
        book="prenotal[oa]",
        cancel="(annu|cance)llal[oa]",
    ),
    "Dutch": _Language(
        yes="ja|jazeker|natuurlijk|ik bevestig|bevestigd",
        no="neen?",
        courtesy="graag|als(je|tu)blieft|a\\.?u\\.?b|bedankt|dank ?(je|u)( ?wel)?",
        ok="akkoord|ok[eé]",
        go_ahead="doe maar|ga je gang",
        praise="perfect|super|precies|klinkt goed|helemaal goed|(dat )?klopt",
        content="(het )?is goed",
        book="boek het",
        cancel="annuleer het",
    ),
}
_PAUSE = r"(?: ?(?:,|\.|!+) ?¡*| )"
_END = r"(?: ?!+|\.)?"
# "Ja ja" is laughter or sarcasm, and "si" with no accent may mean "if" before a statement.
_IN_DOUBT = re.compile(r"\bja\W+ja\b|\bsi (conf|lo |me |est|todo |va |tutto )")


@cache
def _phrases(language: _Language, verb: str) -> re.Pattern[str]:
    """Match one phrase and the pause after it, on a card that would `verb` something. The group names its clause."""
    patterns = {
        Clause.YES: language.yes,
        Clause.NO: language.no,
        Clause.ORDER: {"book": language.book, "cancel": language.cancel}.get(verb),
        Clause.THANKS: language.courtesy,
        Clause.OK: f"{language.ok}|ok|okay",
        Clause.GO_AHEAD: language.go_ahead,
        Clause.PRAISE: language.praise,
        Clause.CONTENT: language.content,
    }
    phrase = "|".join(f"(?P<{clause.name}>{pattern})" for clause, pattern in patterns.items() if pattern)
    return re.compile(f"(?:{phrase})(?:{_END}$|{_PAUSE}(?!$))")


def foreign_clauses(text: str, verb: str) -> set[Clause]:
    """Return the kinds of clause in `text`, if the whole of it is one language's phrases. Otherwise there are none."""
    text = lowered(text).lstrip("¡")
    if _IN_DOUBT.search(text):
        return set()
    for language in _LANGUAGES.values():
        found = list(_phrases(language, verb).finditer(text))
        if "".join(it[0] for it in found) == text:
            return {Clause[str(it.lastgroup)] for it in found}
    return set()
