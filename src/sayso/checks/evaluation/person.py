"""The simulated user. They know only what their case tells them, and confirm a card without reading it."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sayso.checks.evaluation.cases import Case
from sayso.checks.evaluation.scoring import mentions
from sayso.core.listing import leg_in_words
from sayso.core.messages import Action, Answer, Kind, Message, Pick, Say

ANY = "any"


@dataclass(frozen=True)
class Press:
    action: Action
    message: Message


Move = str | Press | timedelta


class Person:
    def __init__(self, case: Case) -> None:
        self.script = deque(case.then)
        self.stumped = ""
        """The last thing put to them for which they had no answer."""
        self._case = case
        self._waiting: list[Message] = []
        self._typed: set[tuple[str | None, str]] = set()
        self._has_answered_a_card = False

    def hear(self, messages: Iterable[Message]) -> None:
        for message in messages:
            if message.asks:
                self._waiting = [it for it in self._waiting if it.step != message.step] + [message]

    def move(self) -> Move | None:
        """The newest message is answered first, as typed words are taken to be about it. None ends the conversation."""
        while self._waiting:
            if move := self._answer(self._waiting.pop()):
                return move
        if not self.script or self.script[0].at_card:
            return None
        cue = self.script.popleft()
        if cue.at_question:  # it was not asked, so it need not be said
            return self.move()
        return cue.say or timedelta(minutes=cue.wait_minutes or 0)

    def _answer(self, message: Message) -> Move | None:
        if message.confirm:
            return self._to_card(message)
        is_a_list = any(isinstance(action.command, Pick) for action in message.actions)
        if not is_a_list and self.script and (words := self.script[0].at_question):
            self.script.popleft()
            return words
        move = self._to_list(message) if is_a_list else self._to_question(message)
        if move is None and (is_a_list or message.kind in (Kind.QUESTION, Kind.ERROR)):
            self.stumped = message.body.partition("\n")[0] or " ".join(it.text for it in message.fields)
        return move

    def _to_card(self, card: Message) -> Move:
        if self.script and (words := self.script[0].at_card):
            self.script.popleft()
            return words
        self._has_answered_a_card = True
        role = "decline" if card.card and card.card.over_cap else "confirm"  # the cap is their own
        return Press(next(action for action in card.actions if action.role == role), card)

    def _to_list(self, message: Message) -> Move | None:
        for wanted in self._case.pick:
            for action, option in zip(message.choices, message.options, strict=True):
                shown = (*map(leg_in_words, option.journeys), option.cost, *(fact.text for fact in option.facts))
                if wanted == ANY or mentions(" ".join((action.label, *shown)), wanted):
                    return Press(action, message)
        return None

    def _to_question(self, message: Message) -> Move | None:
        if message.kind is Kind.TEXT or any(field.name == "answer" for field in message.fields):
            return self._to_own_words(message)
        for field in message.fields:
            facts = self._case.facts.get(field.name, ())
            offered = [
                it for it in message.choices if isinstance(it.command, Answer) and it.command.field == field.name
            ]
            if chosen := _named(offered, facts):
                return Press(chosen, message)
            if facts and self._is_new(message.step, facts[0]):
                return facts[0]
        return None

    def _to_own_words(self, message: Message) -> Move | None:
        """Code cannot tell what a model's own question is about, so it gets a choice that fits, or all the facts."""
        facts = self._case.facts
        offered = [action for action in message.choices if isinstance(action.command, Say)]
        if chosen := _named(offered, [fact for several in facts.values() for fact in several]):
            return Press(chosen, message)
        words = "; ".join(f"{name.replace('_', ' ')}: {', '.join(several)}" for name, several in facts.items())
        # After a card, a closing "Anything else?" must not draw the request out of them again.
        is_a_question = message.kind is Kind.QUESTION or not self._has_answered_a_card
        return words if words and is_a_question and self._is_new(None, words) else None

    def _is_new(self, step: str | None, words: str) -> bool:
        """Words that did not help once will not help twice."""
        is_new = (step, words) not in self._typed
        self._typed.add((step, words))
        return is_new


def _named(choices: Sequence[Action], facts: Sequence[str]) -> Action | None:
    return next((action for fact in facts for action in choices if mentions(action.label, fact)), None)
