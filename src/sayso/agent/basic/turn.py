"""One message with its snapshot: which steps it could be about, and helpers that build an answer to it."""

import calendar
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from sayso.agent.basic.english import any_of, has, meaningful, words
from sayso.agent.basic.vocabulary import Vocabulary
from sayso.agent.reasoner import Thought
from sayso.core.entries import ToolCall
from sayso.core.lifecycle import ENDINGS, UNRESOLVED
from sayso.core.yes_no import Reply, read_reply
from sayso.scaffold.agent_api.snapshot import Said, Snapshot, StepView

CHANGE = "change"
GO_ON = "Go on without"
CHANGING = r"(change|move|reschedule|modify|push|switch|rebook|update|shift|postpone|extend)"
PRICE = r"how (much|expensive)|prices?|costs?|fares?|quote|estimate|what (would|will)(?! you)"
CORRECTING = r"^(no|nope|wait|yes|yeah|oops|sorry)|actually|instead|rather|change|switch|make (it|that)|i meant?"
_MAX_CHARS = 500
_MAX_QUOTED_CHARS = 120
_OPENING = r"(?i)^((ok|okay|and|so|oh|um|well|actually|please|just|sorry|hey|hi|hello|(can|could|will|would) you)\W+)*"
_REQUEST = (
    r"(?:^|(?<=[,;.!?] )|(?<= so )|(?<= and )|(?<= - ))(?:(?:so|and|but|now|just|please|can you) )*"
    r"(?:(?:get|take|book|bring|find|drive|pick|booking) (?:me|us)"
    r"|(?:book|order|find|i need|i want) an? (?:\w+ )?booking"
    r"|(?:an? )?booking (?:to|from|in|home))"
)


class Topic(StrEnum):
    """The questions whose answers make sense only to one who knows what was asked."""

    A_GUESS = "a guess"
    WHAT_TO_CHANGE = "what to change"
    WHICH_FIELD = "which field"
    WHICH_DOMAIN = "which domain"
    WHICH_CHOICE = "which choice"
    UNREAD_WORDS = "unread words"


@dataclass(frozen=True)
class Turn:
    text: str
    snapshot: Snapshot
    domains: Mapping[str, Vocabulary]
    ignores_rules: bool = False
    whole: str = ""
    """The message before any part was taken from `text`. It is empty once the user has said to go on with it."""

    @cached_property
    def plain(self) -> str:
        """Return the message without a polite opening."""
        return (re.sub(_OPENING, "", self.text) or self.text).strip(" .!")

    @cached_property
    def nouns(self) -> str:
        """Return a pattern that matches any domain's nouns."""
        return any_of(noun for vocabulary in self.domains.values() for noun in vocabulary.nouns)

    @cached_property
    def gist(self) -> str:
        """Return `plain` in lower case, with every domain's nouns replaced by "booking"."""
        return re.sub(self.nouns, "booking", self.plain.casefold())

    @property
    def holds_a_request(self) -> bool:
        """Say whether some clause asks for a thing now, whatever the others say about habits."""
        return self.says(_REQUEST) and not self.says("^(when|whenever|every time|if|from now on)")

    def as_an_answer(self) -> "Turn":
        """Take a yes as the first choice where it means that, and resume a message whose words were asked about."""
        last = self.last
        takes_a_yes = last.topic in (Topic.A_GUESS, Topic.UNREAD_WORDS) and read_reply(self.text) is Reply.ASSENT
        text = last.choices[0] if takes_a_yes else self.text
        if last.topic == Topic.UNREAD_WORDS and text in last.choices:
            return replace(self, text=last.phrase if text.startswith(GO_ON) else f"{last.phrase}; {text}")
        return replace(self, text=text, whole=text)

    def says(self, pattern: str) -> bool:
        return has(pattern, self.gist)

    @cached_property
    def steps(self) -> list[StepView]:
        """List the steps that are still open, oldest first."""
        steps = (step for plan in self.snapshot.plans for step in plan.steps)
        return [step for step in steps if step.state not in ENDINGS and step.domain in self.domains]

    @property
    def booked(self) -> list[StepView]:
        """List the open steps that are booked, or that may be because their outcome is unresolved."""
        return [step for step in self.steps if step.booking or step.state in UNRESOLVED]

    @property
    def waiting(self) -> list[StepView]:
        return [step for step in self.steps if step not in self.booked]

    @property
    def current(self) -> StepView | None:
        """Return the unbooked step that the user is working on."""
        return self.latest(self.waiting)

    @property
    def changing(self) -> StepView | None:
        """Return the booking that the user has asked to change, if that is what they are working on."""
        step = self.latest(self.steps)
        return step if step and any(name.endswith(" wanted") for name in step.fields) else None

    @property
    def asked(self) -> list[str]:
        return self.asked_of(self.changing or self.current)

    def asked_of(self, step: StepView | None) -> list[str]:
        """List the fields that have open questions. A further person counts as the field that lists the people."""
        return [re.sub(r"_\d+$", "", question.field) for question in step.questions] if step else []

    def about(self, step: StepView, choices: Sequence[str], *, always: bool = False) -> list[str]:
        """Word choices so that each names its step. Those for the unbooked step in hand need not."""
        is_the_only = sum(it.domain == step.domain for it in self.steps) == 1
        name = re.split(" (?:at|to|near|on|from|by) ", step.label)[0] if is_the_only else told_apart(step, self.steps)
        opening = f"Change the {name}: "
        return [choice if step is self.current and not always else opening + choice for choice in choices]

    def latest(self, steps: Sequence[StepView]) -> StepView | None:
        """Pick the step last put to the user. An aside takes the focus from a step, but it is still what "it" means."""
        shown = {said.step: place for place, said in enumerate(self.snapshot.recent)}
        return max(reversed(steps), key=lambda step: (step.in_focus, shown.get(step.id, -1)), default=None)

    def named(self, steps: Sequence[StepView], text: str = "") -> list[StepView]:
        """List the steps that `text` or the message best describes: none if it names another domain, all if vague."""
        said = meaningful(text or self.text)
        nouns = said & {noun for vocabulary in self.domains.values() for noun in vocabulary.nouns}
        kinds = {name: said & vocabulary.kinds.keys() for name, vocabulary in self.domains.items()}
        steps = [step for step in steps if not nouns or (kinds[step.domain] or nouns) & self.words_for(step)]
        scores = [(len(said & self.words_for(step)), self.text.endswith(step.label)) for step in steps]
        return [step for step, score in zip(steps, scores, strict=True) if score == max(scores)]

    def words_for(self, step: StepView) -> set[str]:
        places = self.snapshot.user.places.items()
        nicknames = [name for name, address in places if address.partition(",")[0] in step.label]
        vocabulary = self.domains[step.domain]
        place = step.fields.get(vocabulary.main_place.name, "") if vocabulary.main_place else ""
        days = [name for name in (*calendar.day_name, *calendar.month_name[1:]) if has(name[:3], step.label)]
        nouns = [noun for noun in vocabulary.nouns if vocabulary.kinds.get(noun, "") in step.label]
        descriptions = (step.label, place, tag_of(step), *nicknames, *days, *nouns)
        return set(words(" ".join(descriptions)))

    def last_said(self, by: str) -> str:
        return next((said.text for said in reversed(self.snapshot.recent) if said.by == by), "")

    @property
    def last(self) -> Said:
        """Return what Sayso said last."""
        return next((it for it in reversed(self.snapshot.recent) if it.by == "sayso"), Said(by="sayso", text=""))

    @property
    def quoted(self) -> str | None:
        """Return the domain of a price that the user asked for, if no card has come since."""
        quote = self.snapshot.last_quote
        for said in reversed(self.snapshot.recent):
            if said.is_a_card:
                return None
            if said.by == "user" and has(PRICE, said.text):
                break
        return quote.domain if quote and not any(step.in_focus for step in self.waiting) else None

    @property
    def abilities(self) -> str:
        *others, last = [vocabulary.a_noun for vocabulary in self.domains.values()] or ["nothing"]
        things = " or ".join(filter(None, (", ".join(others), last)))
        return f"I can book {things}, tell you its price, follow it and cancel it."


def tag_of(step: StepView) -> str:
    """Return a short tag that tells apart two steps with the same label."""
    return step.booking.reference if step.booking else f"{step.state} {step.id[-6:]}"


def told_apart(step: StepView, steps: Sequence[StepView]) -> str:
    has_a_twin = sum(other.label == step.label for other in steps) > 1
    return f"{step.label} ({tag_of(step)})" if has_a_twin else step.label


def left_out(phrases: list[str]) -> str:
    listed = " and ".join(f'"{phrase}"' for phrase in phrases if phrase)
    return f"I left out {listed}, which I didn't understand or can't do." if listed else ""


def one_at_a_time(count: int) -> str:
    return f"I'll take these {count} one at a time: each has its own cost, and needs its own yes." if count > 1 else ""


def find_without(domain: str, phrases: Sequence[str], /, **arguments: Any) -> Thought:
    """Pass on a request, and say what was left out of it. Its card will say so again."""
    unused = [phrase[:_MAX_QUOTED_CHARS] for phrase in phrases if phrase]
    return Thought(left_out(unused), (call(f"find_{domain}", left_out=unused or None, **arguments),))


def call(tool: str, /, **arguments: Any) -> ToolCall:
    return ToolCall(name=tool, arguments={name: value for name, value in arguments.items() if value is not None})


def act(tool: str, /, **arguments: Any) -> Thought:
    return Thought(calls=(call(tool, **arguments),))


def ask(
    question: str, choices: Sequence[str], step: StepView | None = None, *, topic: Topic | None = None, phrase: str = ""
) -> Thought:
    """Ask the user a question. A choice comes back as a new message, so it must make sense alone or by `topic`."""
    topic = topic or (Topic.WHICH_CHOICE if choices else None)
    choices = [choice[:_MAX_CHARS] for choice in choices[:8]]
    notes = {"topic": topic, "phrase": phrase[:_MAX_CHARS]} if topic else {}
    return act(
        "ask", questions=[{"text": question[:_MAX_CHARS], "choices": choices, **notes}], step=step.id if step else None
    )
