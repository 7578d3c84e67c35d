"""A trial: a new user takes the sample through real turns and the real gate, in a week of their own."""

import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import httpx2
from pydantic import JsonValue

from sayso import sandbox
from sayso.checks import wording
from sayso.checks.tap import Sabotage, SealedNetwork, Tap, Use
from sayso.core import entries as facts
from sayso.core.lifecycle import State
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Given, Goal
from sayso.kit import Adapter, Failure
from sayso.scaffold.agent_api.actions import ActionError, AgentActions
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.monitor import checks
from sayso.scaffold.turns import router
from sayso.service.plugins import IN_PROCESS_SANDBOX
from sayso.service.settings import Settings
from sayso.service.wiring import App, open_app, stand_ins

# A Wednesday afternoon in New York. It is fixed, so that no result depends on which businesses are open today.
_START = datetime(2026, 6, 10, 19, tzinfo=UTC)
_ZONE = "America/New_York"
_MOST_TURNS = 30  # an offer's own questions take one each
_PAUSES = tuple(timedelta(minutes=minutes) for minutes in (0.5, 2, 3, 5, 10, 30, 24 * 60, 4 * 24 * 60))


class StuckError(Exception):
    """The trial could not get as far as a card. The message says why."""

    def __init__(self, why: str, failure: Failure | None = None) -> None:
        super().__init__(why.rstrip("."))
        self.failure = failure


@dataclass
class Clock:
    now: datetime = _START

    def __call__(self) -> datetime:
        return self.now


@dataclass(frozen=True)
class _Scripted:
    """Plays the agent for one turn."""

    act: Callable[[AgentActions], Awaitable[object]] | None

    async def __call__(self, actions: AgentActions) -> None:
        try:
            if self.act:
                await self.act(actions)
            await actions.finish()
        except ActionError as error:
            await actions.finish(problem=str(error))

    async def carry_on(self, actions: AgentActions) -> None:
        """The checks have no outside tools."""

    async def serve(self, actions: AgentActions, call: facts.ToolCall) -> dict[str, JsonValue]:
        return {"error": "A trial has no tools."}


@dataclass
class Bench:
    """What all of one adapter's trials share."""

    adapter: Adapter[Any]
    app: App
    clock: Clock
    tap: Tap
    network: SealedNetwork
    sample: Mapping[str, str]
    trials: list["Trial"] = field(default_factory=list)
    _earlier_effects: int = 0

    async def begin(self) -> "Trial":
        # A fresh sandbox makes every trial take the same writes, even one that only a new customer needs.
        self._earlier_effects = await self.effects()
        self.network.routes[IN_PROCESS_SANDBOX] = httpx2.ASGITransport(sandbox.create_app(None, self.clock))
        # A stand-in cannot be reset, so the week keeps one trial's booking from taking the next one's slot.
        self.clock.now = _START + timedelta(weeks=len(self.trials))
        self.tap.sabotage, user = None, f"trial-{len(self.trials)}"
        self.trials.append(trial := Trial(self, await self.app.hold(user, _ZONE, "checks"), len(self.tap.uses)))
        await trial.say("/sample")
        return trial

    async def effects(self) -> int:
        """How many requests have changed something, by the bundled sandbox's own ledger."""
        if self.adapter.stand_in or not self.trials:
            return 0
        ledger = await self.app.deps.client.get(f"{IN_PROCESS_SANDBOX}/control/ledger")
        return self._earlier_effects + sum(write["took_effect"] for write in ledger.json()["writes"])


@asynccontextmanager
async def open_bench(adapter: Adapter[Any]) -> AsyncIterator[Bench]:
    clock, tap = Clock(), Tap()
    with tempfile.TemporaryDirectory(prefix="sayso-check-") as folder:
        settings = Settings(home=Path(folder), embedding_model="off")
        async with open_app(settings, clock=clock, adapters=[tap.on(adapter)]) as app:
            network = SealedNetwork(stand_ins(app.deps.providers, clock))
            async with httpx2.AsyncClient(transport=network, trust_env=False) as client:
                sealed = replace(app, deps=replace(app.deps, client=client))
                yield Bench(adapter, sealed, clock, tap, network, adapter.domain.sample)


@dataclass
class Trial:
    bench: Bench
    connection: Connection
    first_use: int

    @property
    def step(self) -> Step:
        plans = list(self.bench.app.store.blocking.plans(self.connection.user))
        return next(iter(plans[-1].steps.values()))

    @property
    def log(self) -> list[facts.Fact]:
        return [entry.fact for entry in self.bench.app.store.blocking.log(self.connection.user)]

    def uses(self, function: str) -> list[Use]:
        """Good until the next trial begins."""
        return [use for use in self.bench.tap.uses[self.first_use :] if use.function == function]

    async def say(self, text: str, act: Callable[[AgentActions], Awaitable[object]] | None = None) -> None:
        """One turn, in which `act` plays the agent."""
        await self.connection.send(text)
        await self._take_turn(act)

    async def reach_card(self, verb: str) -> None:
        """Or, for a hand-off, as far as that. Any other verb than "book" needs a booking first."""
        adapter = self.bench.adapter
        if verb == BOOK:
            await self._find(self.bench.sample, None)
        elif revises := adapter.mutations[verb].revises:
            if not (change := wording.a_change(adapter, self.step, revises)):
                raise StuckError(f"no other value could be made up for {' or '.join(revises)}")
            await self._find(change, self.step.id)
        else:
            await self._propose(verb, None)
        for _ in range(_MOST_TURNS):
            step = self.step
            if (step.hand_off and adapter.hand_off) or (step.proposal and step.proposal.operation == verb):
                return
            await self._go_on(step, verb)
        raise StuckError("it never came to a card")

    async def confirm(self, verb: str, sabotage: Sabotage | None = None) -> Use:
        """Press the card's button, and give the `send` that followed."""
        self.bench.tap.sabotage = sabotage
        await self.connection.press(self._button())
        await self._take_turn(None)
        if not (sends := self.uses(f"{verb}.send")):
            raise StuckError(f"nothing was sent after the confirmation: {self._last_words()}")
        return sends[0]

    async def outwait(self, verb: str) -> None:
        """Until a lost write can no longer be just slow to show."""
        mutation = self.bench.adapter.mutations[verb]
        if self.step.attempt:
            await self._wait(mutation.timeout + mutation.lag + timedelta(seconds=10))

    async def follow(self) -> None:
        for pause in _PAUSES:
            await self._wait(pause)

    async def _wait(self, pause: timedelta) -> None:
        self.bench.clock.now += pause
        await checks.check_step(self.bench.app.deps, self.connection.store, self.step.id)

    async def _go_on(self, step: Step, verb: str) -> None:
        adapter = self.bench.adapter
        if step.request.questions:
            answers = {it.field: wording.an_answer(adapter, step, it) for it in step.request.questions}
            if unanswered := [f'{it.field} ("{it.text}")' for it in step.request.questions if not answers[it.field]]:
                raise StuckError(f"it does not resolve, and leaves a question about {', '.join(unanswered)}")
            await self._find(answers, step.id)
        elif step.hand_off:
            raise StuckError("it was handed off, and not booked")
        elif step.search.setback:
            raise StuckError(self._last_error() or step.search.setback, step.search.failure)
        elif step.state is State.DEFERRED and step.deferral:
            await self._wait(step.deferral.wakes_at - self.bench.clock.now)
        elif step.search.offers and step.search.operation == verb:
            bookable = (number for number, it in enumerate(step.search.offers, start=1) if not it.do_it_yourself)
            await self._propose(verb, next(bookable, 1))
        else:
            raise StuckError(self._last_words())

    async def _find(self, words: Mapping[str, str], step_id: str | None) -> None:
        domain, given = self.bench.adapter.domain.name, {name: Given(words=it) for name, it in words.items()}
        await self.say(
            "The sample request", lambda actions: actions.requests.find(domain, given, Goal.PROPOSE, step_id=step_id)
        )

    async def _propose(self, verb: str, option: int | None) -> None:
        await self.say("The sample choice", lambda actions: actions.steps.propose(self.step.id, verb, option))

    async def _take_turn(self, act: Callable[[AgentActions], Awaitable[object]] | None) -> None:
        await router.handle_inbox(self.bench.app.deps, _Scripted(act), self.connection.store)

    def _button(self) -> str:
        for entry in reversed(self.bench.app.store.blocking.undelivered(self.connection.user)):
            for action in entry.fact.message.actions if isinstance(entry.fact, facts.Sent) else ():
                if action.role == "confirm":
                    return action.id
        raise StuckError(f"it came to no card that can be confirmed: {self._last_words()}")

    def _last_words(self) -> str:
        log = self.log
        faults = [fact.error for fact in log if isinstance(fact, facts.Faulted)]
        told = [fact.message.text for fact in log if isinstance(fact, facts.Sent)]
        return faults[-1] if faults else self._last_error() or told[-1]

    def _last_error(self) -> str | None:
        """Return how the last call failed, if it did, with the detail that a user is spared."""
        calls = [fact for fact in self.log if isinstance(fact, facts.Called)]
        return calls[-1].error if calls else None
