"""Compares what the providers did with what a case expects. It does no I/O."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sayso.checks.evaluation.cases import Case, Expected
from sayso.checks.evaluation.records import TIMES, Term, Write


@dataclass(frozen=True)
class Score:
    differences: tuple[str, ...]
    wrong: int
    """Writes that the case did not expect, on those terms."""
    unconfirmed: int


def score(expected: Sequence[Expected], writes: Sequence[Write]) -> Score:
    pairs = _paired(expected, writes)
    missing = [it for number, it in enumerate(expected) if number not in pairs.values()]
    wrong = [it for number, it in enumerate(writes) if number not in pairs]
    unconfirmed = [f"unconfirmed: {_describe(it)}" for it in writes if not it.confirmed]
    return Score((*unconfirmed, *_differences(missing, wrong)), len(wrong), len(unconfirmed))


def beyond_the_writes(case: Case, shown: Sequence[str], plans: int) -> Iterator[str]:
    """Say how what the person was shown, and the plans that they are left with, differ from the case."""
    text = "\n".join(shown).casefold()
    yield from (f"never shown: {words!r}" for words in case.shows if words.casefold() not in text)
    yield from (f"wrongly shown: {words!r}" for words in case.never_shows if words.casefold() in text)
    if case.plans not in (None, plans):
        yield f"plans: there were {plans}, not {case.plans}"


def mentions(text: str, words: str) -> bool:
    """As whole words, so that UberX is not found in UberXL."""
    return bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text, re.IGNORECASE))


def _paired(expected: Sequence[Expected], writes: Sequence[Write]) -> dict[int, int]:
    """By write. A loose expectation gives up a write that a strict one needs, so that order does not matter."""
    pairs: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        for made, write in enumerate(writes):
            if made not in tried and _is_like(expected[wanted], write) and not _unmet(expected[wanted], write):
                tried.add(made)
                if made not in pairs or place(pairs[made], tried):
                    pairs[made] = wanted
                    return True
        return False

    for wanted in range(len(expected)):
        place(wanted, set())
    return pairs


def _differences(missing: Sequence[Expected], wrong: Sequence[Write]) -> Iterator[str]:
    unexplained = list(missing)
    for write in wrong:
        if not (alike := [it for it in unexplained if _is_like(it, write)]):
            yield f"unwanted: {_describe(write)}"
            continue
        unexplained.remove(nearest := min(alike, key=lambda it: len(_unmet(it, write))))
        unmet = (
            f"{name} was {write.terms[name]}, not {_either(nearest.terms[name])}" for name in _unmet(nearest, write)
        )
        yield f"wrong: {write.verb} {write.domain} ({'; '.join(unmet)})"
    for it in unexplained:
        terms = {name: _either(any_of) for name, any_of in it.terms.items()}
        yield f"missing: {it.verb} {it.domain}{_in_brackets(terms)}"


def _is_like(expected: Expected, write: Write) -> bool:
    return (expected.verb, expected.domain) == (write.verb, write.domain)


def _unmet(expected: Expected, write: Write) -> list[str]:
    return [
        name for name, any_of in expected.terms.items() if not any(_fits(name, write.terms[name], it) for it in any_of)
    ]


def _fits(name: str, found: Term, wanted: Term) -> bool:
    if not (isinstance(found, str) and isinstance(wanted, str)):
        return found == wanted
    if name not in TIMES:
        return mentions(found, wanted)
    first, _, last = wanted.partition("..")
    last = last or first
    return first <= found and found[: len(last)] <= last  # cut short, so that a date covers its whole day


def _describe(write: Write) -> str:
    return f"{write.verb} {write.domain}{_in_brackets(write.terms)}"


def _in_brackets(terms: Mapping[str, Term]) -> str:
    return f" ({'; '.join(f'{name} {value}' for name, value in terms.items())})" if terms else ""


def _either(values: Sequence[Term]) -> str:
    return " or ".join(map(str, values))
