"""Questions that come with an offer, such as a host's intake form. Each is asked and shown as a field is."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from sayso.kit.fields import Field
from sayso.kit.frozen import Frozen
from sayso.kit.values import Value

Answer = str | bool | Decimal | tuple[str, ...]

PREFIX = "answer."
YES, NO = "Yes", "No"
SEPARATOR = "; "


class Question(Frozen):
    """Something that the provider must be told before this offer can be booked."""

    name: str
    """The adapter's own name for it. An answer carries over to another offer that has a question of the same name."""
    text: str
    kind: Literal["text", "number", "phone", "email", "country", "yes_no", "one_of", "any_of"] = "text"
    """A `country` is read as its two-letter ISO 3166 code."""
    options: tuple[str, ...] = ()
    """For `one_of` and `any_of`."""

    @property
    def field(self) -> "AnswerField":
        """Return the field whose value is the answer: `call.values[question.field]`."""
        label = self.text.rstrip(" :")
        return AnswerField(name=PREFIX + self.name, label=label, question=self.text, searched=False, asks=self)


@dataclass(frozen=True, kw_only=True)
class AnswerField(Field[Answer]):
    """An answer is kept as the text that a card shows, and read as a `bool`, a `Decimal` or a tuple by its kind."""

    holds = str
    type = "answer"

    asks: Question

    def value_in(self, values: Mapping[str, Value]) -> Answer | None:
        if self.name not in values:
            return None
        text = str(values[self.name])
        match self.asks.kind:
            case "yes_no":
                return text == YES
            case "number":
                return Decimal(text)
            case "any_of":
                return tuple(
                    it for it in self.asks.options if SEPARATOR + it + SEPARATOR in SEPARATOR + text + SEPARATOR
                )
        return text
