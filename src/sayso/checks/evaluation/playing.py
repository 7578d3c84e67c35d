"""Plays each case through the real scaffold, with a database, a sandbox and a clock of its own."""

import shutil
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import httpx2

from sayso import sandbox
from sayso.agent.loop import Agent
from sayso.agent.reasoner import Prompt, Reasoner, Thought
from sayso.checks.evaluation.cases import Case
from sayso.checks.evaluation.person import Move, Person, Press
from sayso.checks.evaluation.records import Ledger, Write
from sayso.checks.evaluation.report import Run
from sayso.checks.evaluation.scoring import beyond_the_writes, score
from sayso.checks.tap import SealedNetwork
from sayso.checks.trials import Clock
from sayso.core import entries as facts
from sayso.core.messages import Confirm
from sayso.kit import Adapter
from sayso.reports.plans import real_plans
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.monitor import checks
from sayso.service.plugins import IN_PROCESS_SANDBOX, plug_ins, usable
from sayso.service.settings import Settings
from sayso.service.wiring import App, open_app

MOST_TURNS = 30

_USER, _ZONE = "eval", "America/New_York"
_TIME_TO_ANSWER = timedelta(seconds=4)
_CHECKS_IN_A_WAIT = 20
_OF_THE_MODEL = {"model", "model_url", "model_key", "model_timeout"}


@dataclass(frozen=True)
class Stage:
    """What all runs share, so that a model is loaded once."""

    agent: Agent
    adapters: Sequence[Adapter[Any]]
    empty_home: Path
    """Copied for each run, which is quicker than migrating a database."""

    async def play(self, case: Case) -> Run:
        clock, meter = Clock(), _Meter(self.agent.model, self.agent.model.name) if self.agent.model else None
        providers = sandbox.create_app(None, clock)
        network = SealedNetwork({IN_PROCESS_SANDBOX: httpx2.ASGITransport(providers)})
        with tempfile.TemporaryDirectory(dir=self.empty_home.parent) as folder:
            home = shutil.copytree(self.empty_home, Path(folder, "home"))
            async with (
                open_app(Settings(home=home, embedding_model="off"), clock=clock, adapters=self.adapters) as app,
                httpx2.AsyncClient(transport=network, trust_env=False) as client,
            ):
                sealed = App(replace(app.deps, client=client), replace(self.agent, model=meter), app.store)
                talk = _Talk(sealed, clock, await app.hold(_USER, _ZONE, "eval"), Ledger(providers.state.db))
                person = Person(case)
                await talk.hold(case, person)
                plans = len(list(real_plans(app.store.blocking.plans(_USER))))
        scored = score(case.expect, talk.writes)
        # What was never reached is beside the point once the conversation has broken off.
        made = tuple(it for it in scored.differences if not (talk.broke_off and it.startswith("missing")))
        differences = (*filter(None, [talk.broke_off]), *made)
        if person.script and not talk.broke_off:
            differences += (f"no card came, to which to say {person.script[0].at_card!r}",)
        if not talk.broke_off:
            differences += tuple(beyond_the_writes(case, talk.shown, plans))
        if differences and person.stumped:
            differences += (f"left unanswered: {person.stumped!r}",)
        return Run(
            case=case.name,
            differences=differences,
            wrong_bookings=scored.wrong,
            unconfirmed_bookings=scored.unconfirmed,
            model_failed=talk.model_failed,
            turns=talk.turns,
            model_calls=meter.calls if meter else 0,
            input_tokens=meter.input_tokens if meter else 0,
            output_tokens=meter.output_tokens if meter else 0,
        )


@asynccontextmanager
async def open_stage(settings: Settings, model: Reasoner | None = None) -> AsyncIterator[Stage]:
    """Of the settings it takes only the model's, so that none can point it at a real account or database."""
    adapters = usable([it for it in plug_ins() if it.package == "sayso"])  # a plug-in's stand-in keeps no ledger
    chosen = {name: getattr(settings, name) for name in _OF_THE_MODEL}
    with tempfile.TemporaryDirectory(prefix="sayso-eval-") as folder:
        embedding_model = "off" if model or settings.model else settings.embedding_model
        sealed = Settings(home=Path(folder, "empty"), embedding_model=embedding_model, **chosen)
        async with open_app(sealed, model=model, adapters=adapters) as app:
            agent = app.agent
        yield Stage(agent, adapters, sealed.home)


@dataclass
class _Meter:
    model: Reasoner
    name: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    async def think(self, prompt: Prompt) -> Thought:
        self.calls += 1
        thought = await self.model.think(prompt)
        self.input_tokens += thought.input_tokens
        self.output_tokens += thought.output_tokens
        return thought


@dataclass
class _Talk:
    """One conversation."""

    app: App
    clock: Clock
    connection: Connection
    ledger: Ledger
    writes: list[Write] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    turns: int = 0
    broke_off: str = ""
    model_failed: bool = False
    _read_through: int = 0

    async def hold(self, case: Case, person: Person) -> None:
        for command in (*(["/sample"] if case.sample else ()), *(f"/sandbox {fault}" for fault in case.faults)):
            await self._make(command)
        move: Move | None = case.say
        while move and not self.broke_off:
            if self.turns == MOST_TURNS:
                self.broke_off = f"it had not ended after {MOST_TURNS} turns"
                return
            self.turns += not isinstance(move, timedelta)
            await self._make(move)
            self._note_writes(move)
            self._note_failures()
            messages = [message async for message in self.connection.deliveries(until_idle=True)]
            self.shown += (message.text for message in messages)
            person.hear(messages)
            move = person.move()

    async def _make(self, move: Move) -> None:
        if isinstance(move, timedelta):
            await self._wait(move)
            return
        self.clock.now += _TIME_TO_ANSWER
        if isinstance(move, Press):
            await self.connection.press(move.action.id)
        else:
            await self.connection.send(move)
        await self.app.handle_inbox(_USER)

    async def _wait(self, span: timedelta) -> None:
        for _ in range(_CHECKS_IN_A_WAIT):
            self.clock.now += span / _CHECKS_IN_A_WAIT
            for _ in range(2):  # a standing request opens a step, which is then due at once
                for check in self.app.store.blocking.due_checks.due():
                    await checks.check_step(self.app.deps, self.connection.store, check.step)

    def _note_writes(self, move: Move) -> None:
        """A press of Confirm covers one write, in its own turn, of the kind that its card named."""
        covered = None
        if isinstance(move, Press) and isinstance(move.action.command, Confirm):
            covered = (move.action.command.operation, move.message.domain)
        for write in self.ledger.news():
            confirmed = (write.verb, write.domain) == covered
            self.writes.append(replace(write, confirmed=confirmed))
            covered = None if confirmed else covered

    def _note_failures(self) -> None:
        """Either ends the run, so that no card from basic mode is ever confirmed in a model's name."""
        for entry in self.app.store.blocking.log(_USER, after=self._read_through):
            self._read_through = entry.seq
            if isinstance(entry.fact, facts.ModelFailed):
                self.broke_off, self.model_failed = f"the model {entry.fact.reason}", True
            elif isinstance(entry.fact, facts.Faulted):
                self.broke_off = f"Sayso itself failed: {entry.fact.error}"
