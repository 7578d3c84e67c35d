"""One handler's run on behalf of one user.

Its store reaches no other user's rows. An `async` function that takes a unit of work may wait for the store or a
provider. A plain one that also takes `tx` runs inside a transaction, in another thread, and must do neither.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Concatenate, ParamSpec, TypeVar

from sayso.core.conversation import Turn
from sayso.core.entries import Fact, Faulted, ModelAnswered, Sent, StepFact, TurnEnded, Unsettled
from sayso.core.errors import UnstorableError
from sayso.core.messages import Message, plan_of
from sayso.core.plans import Step
from sayso.core.state import UserState
from sayso.core.text import storable
from sayso.core.tracebacks import frames_of, without_values
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import news
from sayso.store import Transaction, UserStore

P = ParamSpec("P")
T = TypeVar("T")

_ACTION_ID_LENGTH = 20

logger = logging.getLogger(__name__)


class ActionError(Exception):
    """What the agent asked for was refused. The message says why, and what to do instead."""


class UserError(ActionError):
    """A refusal that the user can mend. Its message is worded for them, so it may be passed on as it is."""


class OvertakenError(Exception):
    """The step moved on while we waited, so what we were about to do no longer applies."""


class SupersededError(BaseException):
    """Another worker has taken this turn over, as after a pause. Like a crash, nothing may catch it and go on."""


@dataclass
class UnitOfWork:
    deps: Deps
    store: UserStore
    cause: int | None = None
    """The entry that leads to the next one."""
    message: int | None = None
    """The message being answered, if this is a turn."""
    known: UserState = field(default_factory=UserState)
    """The state as this work last read or left it."""
    turn: Turn | None = None
    """The turn as this worker began it. It fences every transaction."""
    may_end_with_its_reply: bool = False
    """The router has nothing to do after the reply, so the turn's end can share its commit."""
    messages_sent: int = 0
    unsettled: list[str] = field(default_factory=list)
    """The steps that depend on something that this work has changed."""
    has_booked: bool = False
    """This work has made, changed or cancelled a booking."""
    calls_to_rewrite: list[Step] = field(default_factory=list)
    """The outside writes that were dropped for having been drafted before that."""
    reasoner: str | None = None
    """The name of the reasoner that last answered in this turn."""
    _notes: list[Fact] = field(default_factory=list)
    _has_ended: bool = False
    _is_fenced_by_the_turn: bool = True

    @property
    def user(self) -> str:
        return self.store.user

    @property
    def now(self) -> datetime:
        return self.deps.clock()

    @property
    def state(self) -> UserState:
        """Return the newest state that this process knows. Whatever must hold is checked again in a transaction."""
        return max(self.store.last_known() or self.known, self.known, key=lambda state: state.seq)

    def step(self, step_id: str) -> Step:
        """Return an open step as it now stands. Raises `OvertakenError` if it has ended."""
        step = self.state.step(step_id)
        if step is None or step.ending:
            raise OvertakenError(step_id)
        return step

    async def any_step(self, step_id: str) -> Step:
        """Return one of this user's steps, even if its plan has ended."""
        plan = self.state.plans.get(plan_of(step_id)) or await self.store.plan(plan_of(step_id))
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

    async def edit(
        self, decide: Callable[Concatenate["UnitOfWork", Transaction, P], T], /, *args: P.args, **named: P.kwargs
    ) -> T:
        """Run `decide` in one transaction, after any notes, and return what it returns."""

        def run(tx: Transaction) -> T:
            if self._is_fenced_by_the_turn and self._is_superseded(tx):
                raise SupersededError
            tx.cause, notes = self.cause, len(self._notes)
            tx.extend(self._notes[:notes])
            tx.callbacks.append(lambda: self._committed(tx, notes))
            result = decide(self, tx, *args, **named)
            _call_up_the_queued(tx)
            return result

        return await self.store.edit(run)

    async def edit_step(
        self,
        decide: Callable[Concatenate["UnitOfWork", Transaction, Step, P], T],
        step: Step,
        /,
        *args: P.args,
        **named: P.kwargs,
    ) -> T:
        """As `edit`, but raise `OvertakenError` if the step's request, booking, attempt or ending has changed."""
        return await self.edit(lambda work, tx: decide(work, tx, _unchanged(tx, step), *args, **named))

    async def log(self, *facts: Fact) -> None:
        """Commit these facts, and any notes, now."""
        if facts or self._notes:
            await self.edit(lambda _, tx: tx.extend(facts))

    async def log_step(self, step: Step, *facts: Fact) -> None:
        """As `log`, with the check that `edit_step` makes."""
        await self.edit_step(lambda _, tx, __: tx.extend(facts), step)

    async def reply(self, send: Callable[["UnitOfWork", Transaction], None]) -> None:
        """As `edit`, for the agent's reply, which is the last thing that it does."""

        def send_and_end(_: UnitOfWork, tx: Transaction) -> None:
            send(self, tx)
            self.end_turn_in(tx)

        await self.edit(send_and_end)

    def end_turn_in(self, tx: Transaction) -> None:
        """End the turn in the commit of its last reply, unless a step must still be followed up."""
        _call_up_the_queued(tx)
        has_more_to_do = self.unsettled or _unsettled_by(tx) or not self.may_end_with_its_reply
        if self.message and not has_more_to_do and not self._is_superseded(tx):
            tx.append(TurnEnded(message=self.message))

    async def end_turn(self) -> None:
        """Take the message that was being answered out of the inbox, unless `end_turn_in` has."""
        if self.message and not self._has_ended:
            await self.log(TurnEnded(message=self.message))

    @contextmanager
    def fenced_by_the_claim(self) -> Iterator[None]:
        """Go on even if another worker takes the turn over. A write's answer must be logged by whoever gets it."""
        before, self._is_fenced_by_the_turn = self._is_fenced_by_the_turn, False
        try:
            yield
        finally:
            self._is_fenced_by_the_turn = before

    def send(self, tx: Transaction, message: Message, *, prompted: bool = True) -> None:
        """Put a message in the outbox, after any notices that were held. It is `prompted` if the user asked for it."""
        release_notices(tx)
        # An action's id starts with its message's place in this user's log, where alone it can be looked up.
        ids = (f"{tx.state.seq + 1}-{self.deps.new_id(_ACTION_ID_LENGTH)}" for _ in message.actions)
        actions = tuple(action.but(id=id) for action, id in zip(message.actions, ids, strict=True))
        tx.append(Sent(message=message.but(actions=actions), answers=self.message, prompted=prompted))
        self.messages_sent += 1

    async def say(self, message: Message) -> None:
        await self.edit(UnitOfWork.send, message)

    def _is_superseded(self, tx: Transaction) -> bool:
        return self.turn is not None and not self.turn.is_same_try(tx.state.chat.turn)

    def _committed(self, tx: Transaction, notes: int) -> None:
        self.known, self.cause = tx.state.pruned(), tx.cause
        self.unsettled += _unsettled_by(tx)
        self._has_ended |= any(isinstance(entry.fact, TurnEnded) for entry in tx.entries)
        del self._notes[:notes]


def release_notices(tx: Transaction) -> None:
    """Send the notices that have been waiting behind a card, in order."""
    tx.extend(Sent(message=notice.message, held=seq) for seq, notice in tx.state.chat.held.items())


def _call_up_the_queued(tx: Transaction) -> None:
    """Mark each queued step whose turn has come. This ends every transaction, so that no crash can strand one."""
    for plan_id in dict.fromkeys(it.fact.about() for it in tx.entries if isinstance(it.fact, StepFact)):
        if plan_id and (step := tx.state.next_in(plan_id)) and not step.follow_up.unsettled:
            tx.append(Unsettled(step=step.id, reason=news.ITS_TURN))


def _unsettled_by(tx: Transaction) -> list[str]:
    return [entry.fact.step for entry in tx.entries if isinstance(entry.fact, Unsettled)]


def _unchanged(tx: Transaction, step: Step) -> Step:
    latest = tx.state.step(step.id)
    if latest is None or latest.essence != step.essence:
        raise OvertakenError(step.id)
    return step
