"""One handler's run on behalf of one user. It holds the only way to their log, which is what keeps users apart."""

import hmac
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from sayso.core.conversation import Turn
from sayso.core.entries import Fact, Faulted, ModelAnswered, Sent, StepFact, Unsettled
from sayso.core.errors import UnstorableError
from sayso.core.messages import Command, Message, plan_of
from sayso.core.plans import Step
from sayso.core.state import UserState
from sayso.core.text import storable
from sayso.core.tracebacks import frames_of, without_values
from sayso.scaffold.deps import Deps
from sayso.store import Transaction

ITS_TURN = "Its turn had come."
_ACTION_ID_LENGTH = 20

logger = logging.getLogger(__name__)


class ActionError(Exception):
    """What the agent asked for was refused. The message says why, and what to do instead."""


class OvertakenError(Exception):
    """The step moved on while we waited for a provider, so the answer no longer applies."""


class SupersededError(BaseException):
    """Another worker has taken this turn over, as after a pause. Like a crash, nothing may catch it and go on."""


@dataclass
class UnitOfWork:
    deps: Deps
    user: str
    cause: int | None = None
    message: int | None = None
    """The message being answered, if this is a turn."""
    turn: Turn | None = None
    """That turn as this worker began it."""
    messages_sent: int = 0
    unsettled: list[str] = field(default_factory=list)
    """Steps that depend on something that this work has changed."""
    reasoner: str | None = None
    """Which one last answered in this turn."""
    _notes: list[Fact] = field(default_factory=list)

    @property
    def state(self) -> UserState:
        """Good for choosing what to try. Whatever must hold is checked again inside `edit`."""
        return self.deps.store.last_known(self.user)

    @property
    def now(self) -> datetime:
        return self.deps.clock()

    def step(self, step_id: str) -> Step:
        step = self.state.step(step_id)
        if step is None or step.ending:
            raise OvertakenError(step_id)
        return step

    def any_step(self, step_id: str) -> Step:
        """A step of this user's, even if its plan has ended."""
        plan = self.state.plans.get(plan_of(step_id)) or self.deps.store.plan(self.user, plan_of(step_id))
        if plan is None:
            raise LookupError(f"there is no step {step_id}")
        return plan.steps[step_id]

    def note(self, fact: Fact) -> None:
        """Log something that changes nothing. It commits with the next transaction, ahead of whatever it leads to."""
        self._notes.append(fact)
        if isinstance(fact, ModelAnswered):
            self.reasoner = fact.model

    def note_bug(self, error: Exception) -> None:
        """Record an error of ours, in the user's log and in the operator's."""
        blank, about = without_values(error), {"user": self.user}
        logger.error("An internal error (%s).", type(error).__name__, exc_info=blank, extra={"about": about})
        if isinstance(error, UnstorableError):  # it may be one of these, which would then block the apology too
            self._notes.clear()
        self.note(Faulted(error=storable(f"{type(error).__name__}: {error}"), frames=frames_of(error)))

    @contextmanager
    def edit(self) -> Iterator[Transaction]:
        with self.deps.store.edit(self.user) as tx:
            if self.turn and not self.turn.is_same_try(tx.state.chat.turn):
                raise SupersededError
            tx.cause = self.cause
            for fact in self._notes:
                tx.append(fact)
            yield tx
            _call_up_the_queued(tx)
        self.cause = tx.cause
        self.unsettled += (entry.fact.step for entry in tx.entries if isinstance(entry.fact, Unsettled))
        self._notes.clear()

    @contextmanager
    def edit_step(self, step: Step) -> Iterator[Transaction]:
        """As `edit`, provided that the step is in essence what it was when it was read."""
        with self.edit() as tx:
            latest = tx.state.step(step.id)
            if latest is None or _essence(latest) != _essence(step):
                raise OvertakenError(step.id)
            yield tx

    @contextmanager
    def fenced_by_the_claim(self) -> Iterator[None]:
        """Go on even if another worker takes the turn over. A write's answer must be logged by whoever gets it."""
        turn, self.turn = self.turn, None
        try:
            yield
        finally:
            self.turn = turn

    def log(self, *facts: Fact) -> None:
        """Commit these, and any notes, now."""
        if facts or self._notes:
            with self.edit() as tx:
                for fact in facts:
                    tx.append(fact)

    def send(self, tx: Transaction, message: Message, *, prompted: bool = True) -> None:
        release_notices(tx)
        # An action's id starts with its message's place in this user's log, where alone it can be looked up.
        ids = (f"{tx.state.seq + 1}-{self.deps.new_id(_ACTION_ID_LENGTH)}" for _ in message.actions)
        actions = tuple(action.but(id=id) for action, id in zip(message.actions, ids, strict=True))
        tx.append(Sent(message=message.but(actions=actions), answers=self.message, prompted=prompted))
        self.messages_sent += 1

    def say(self, message: Message) -> None:
        with self.edit() as tx:
            self.send(tx, message)

    def sent(self, seq: int | None) -> Message | None:
        """The message to this user at that place in their log."""
        entries = self.deps.store.entries(self.user, [seq]) if seq else []
        return next((entry.fact.message for entry in entries if isinstance(entry.fact, Sent)), None)

    def pressed(self, action_id: str) -> Command | None:
        """What the button with this id does, if it was ever sent to this user."""
        place = re.match(r"[0-9]{1,15}(?=-)", action_id)
        message = self.sent(int(place[0])) if place else None
        actions = message.actions if message else ()
        return next((it.command for it in actions if hmac.compare_digest(it.id.encode(), action_id.encode())), None)


def release_notices(tx: Transaction) -> None:
    """Send the notices that have been waiting behind a card, in order."""
    for seq, notice in tx.state.chat.held.items():
        tx.append(Sent(message=notice.message, held=seq))


def _call_up_the_queued(tx: Transaction) -> None:
    """However the step before it was settled, and in the same transaction, so that no crash strands it."""
    for plan_id in dict.fromkeys(it.fact.about() for it in tx.entries if isinstance(it.fact, StepFact)):
        if plan_id and (step := tx.state.next_in(plan_id)) and not step.follow_up.unsettled:
            tx.append(Unsettled(step=step.id, reason=ITS_TURN))


def _essence(step: Step) -> tuple[object, ...]:
    return (
        step.request.values,
        step.booking and step.booking.reference,
        step.attempt and step.attempt.claim.key,
        step.ending,
    )
