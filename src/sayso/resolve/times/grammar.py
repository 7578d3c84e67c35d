"""Matches tokens against rules.

A rule is a regular expression over whole tokens joined by single spaces, with a function that says what a match means.
At each token the longest match wins, then the earlier rule. Matching needs no date, so finding phrases shares it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from .parts import Part, Setting
from .tokens import Token

TO = r"(?:to|until|through|-)"
END = r"(?![^ ])"  # of a token

Meaning = Callable[["Piece", Setting], Part | tuple[Part, ...]]


@dataclass(frozen=True)
class Rule:
    pattern: re.Pattern[str]
    meaning: Meaning
    findable: bool  # False where the words name a time only when a time was asked for: "20 minutes"


class Rules(list[Rule]):
    def add(self, *patterns: str, findable: bool = True) -> Callable[[Meaning], Meaning]:
        def register(meaning: Meaning) -> Meaning:
            self.extend(Rule(re.compile(f"(?:{pattern}){END}", re.ASCII), meaning, findable) for pattern in patterns)
            return meaning

        return register


@dataclass(frozen=True)
class Piece:
    """Tokens that one rule matched."""

    rule: Rule
    match: re.Match[str]
    tokens: Sequence[Token]

    def __getitem__(self, group: str) -> str:
        """The named group, or "" where the rule has none or it took no part."""
        return self.match.groupdict().get(group) or ""

    @property
    def text(self) -> str:
        return self.match[0]


@dataclass(frozen=True)
class Until:
    """The word between the two ends of a range, or two alternatives."""

    word: str


def parts_of(pieces: Sequence[Piece | Until], setting: Setting) -> list[Part]:
    parts: list[Part] = []
    for piece in pieces:
        if isinstance(piece, Piece):
            meant = piece.rule.meaning(piece, setting)
            parts += meant if isinstance(meant, tuple) else [meant]
    return parts


def scan(tokens: Sequence[Token], rules: Sequence[Rule]) -> Iterator[Piece | Token]:
    """Every token in order, either inside a piece or, if no rule wants it, by itself."""
    text = " ".join(token.word for token in tokens)
    offsets = [0, *accumulate(len(token.word) + 1 for token in tokens)]
    index = 0
    while index < len(tokens):
        matches = [(rule, match) for rule in rules if (match := rule.pattern.match(text, offsets[index]))]
        if matches:
            rule, match = max(matches, key=lambda found: found[1].end())
            count = match[0].count(" ") + 1
            yield Piece(rule, match, tokens[index : index + count])
            index += count
        else:
            yield tokens[index]
            index += 1
