"""The size of the prompt for a plain ride, with every bundled domain: python -m bench.prompt

Tokens are GPT-2's, of the request as it goes to an OpenAI-compatible server. Newer tokenizers need fewer.
"""

import asyncio
import json
import tempfile
from datetime import timedelta
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from bench.booking import Clock
from bench.stage import Model, sample_user, say, stage
from sayso.agent.reasoner import Prompt
from sayso.core.outside import ToolServer
from sayso.core.profile import Memory
from sayso.core.rules import Instruction
from sayso.kit import Place
from sayso.scaffold.agent_api.requests import MOST_OPEN_PLANS
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import LONGEST_MESSAGE
from sayso.scaffold.monitor import checks
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.planning.profile.edits import MOST_MEMORIES, MOST_RULES
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.service.wiring import App
from sayso.store import Transaction

_PROSE = "When I travel for work I would rather leave early, and have a quiet hour before the meeting. "


def parts(prompt: Prompt) -> tuple[str, str]:
    """The part that is the same on every turn, and the rest."""
    tools = [{"type": "function", "function": vars(tool)} for tool in prompt.tools]
    stable = json.dumps(tools, separators=(",", ":"), ensure_ascii=False) + prompt.instructions
    return stable, prompt.snapshot.model_dump_json(exclude_defaults=True) + prompt.message


async def _fill_to_every_limit(app: App, connection: Connection, clock: Clock) -> None:
    """Give the user the most rules, memories and open plans that they may have, and long recent messages."""
    place = Place(
        address="1200 West Long Name Avenue, Apt 14B, New York, NY 10036", latitude=40.7, longitude=-74, zone="UTC"
    )
    rules = (Instruction(id=f"rule:{number}", text=f"{number} {_PROSE * 6}"[:500]) for number in range(MOST_RULES))
    memories = (Memory.of_place(f"place {number}", place) for number in range(MOST_MEMORIES))
    work = UnitOfWork(app.deps, connection.store)
    await work.edit(_apply, await work.edit(edits.propose, "", None, [*rules, *memories], []))
    for number in range(MOST_OPEN_PLANS - 2):
        clock.now += timedelta(seconds=10)
        await say(app, connection, f"in {number + 30} hours")
    for _ in range(6):
        await say(app, connection, _PROSE * 10)


def _apply(work: UnitOfWork, tx: Transaction, step_id: str) -> None:
    step = tx.state.step(step_id)
    edits.apply(work, tx, step, step.proposal, step.proposal.edit)


class _TenServers:
    """Each has 20 tools. A plain ride asks only for their names."""

    servers = {f"server-{it}": ToolServer(name=f"server-{it}", identity="", users=("*",)) for it in range(10)}

    async def names(self, server: str, user: str) -> tuple[str, ...]:
        verbs, nouns = ("create", "list", "update", "delete"), ("calendar-event", "todo", "booking", "file", "order")
        return tuple(f"{verb}-{noun}" for noun in nouns for verb in verbs)


async def _plain_ride(home: Path, servers: _TenServers | None) -> str:
    async with stage(home, plain=False, clock=Clock(), model=(model := Model()), tool_servers=servers) as app:
        await say(app, await sample_user(app, "tooled" if servers else "plain"), "Get me home")
    return "".join(parts(model.last))


async def main(home: Path) -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json")).compile()
    clock, model, prefixes = Clock(), Model(), set()
    async with stage(home, plain=False, clock=clock, model=model) as app:
        connection = await sample_user(app, "regular")
        for earlier in range(101):
            receipt = await say(app, connection, "Get me home", "yes")
            stable, rest = parts(model.last)
            prefixes.add(stable)
            if earlier in (0, 10, 100):
                fixed, varying = (len(tokenizer.encode(text, padding=None).ids) for text in (stable, rest))
                share = fixed / (fixed + varying)
                print(f"after {earlier} bookings: {fixed + varying:,} tokens, {share:.0%} of them stable")
            clock.now += timedelta(minutes=3)
            await checks.check_step(app.deps, connection.store, receipt.step or "")
            await say(app, connection, "/sample")
        await _fill_to_every_limit(app, connection, clock)
        for name, text in {"a plain ride": "Get me home", "the longest message": _PROSE * 100}.items():
            await say(app, connection, text[:LONGEST_MESSAGE])
            tokens = len(tokenizer.encode("".join(parts(model.last)), padding=None).ids)
            print(f"at every limit, {name}: {tokens:,} tokens")
    print(f"distinct prefixes: {len(prefixes)}")
    sizes = [len(tokenizer.encode(await _plain_ride(home, it), padding=None).ids) for it in (None, _TenServers())]
    print(f"ten tool servers add {sizes[1] - sizes[0]} tokens")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
