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
from sayso.scaffold.monitor import checks


def parts(prompt: Prompt) -> tuple[str, str]:
    """The part that is the same on every turn, and the rest."""
    tools = [{"type": "function", "function": vars(tool)} for tool in prompt.tools]
    stable = json.dumps(tools, separators=(",", ":"), ensure_ascii=False) + prompt.instructions
    return stable, prompt.snapshot.model_dump_json(exclude_defaults=True) + prompt.message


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
    print(f"distinct prefixes: {len(prefixes)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
