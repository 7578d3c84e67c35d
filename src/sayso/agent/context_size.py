"""Tells whether a server reads the whole prompt, from the number of tokens that it says it read.

Ollama cuts a prompt that is longer than its context, and answers as if it had not.
"""

import json
from collections.abc import Awaitable, Callable
from dataclasses import replace

from sayso.agent.reasoner import ContextError, Prompt, ReasonerError

_GROWTH_TOKENS = 5000
"""What a busy user's snapshot, a turn's tool results and a usual answer add to the prompt for a first request."""
_MIN_ADVISED_TOKENS = 16_384
_MIN_BELIEVABLE_TOKENS = 500  # no context is so small, so a lower count is missing or made up
_USUAL_CHARACTERS_A_TOKEN = 4
_MAX_CHARACTERS_A_TOKEN = 7


async def measure(count_tokens: Callable[[Prompt], Awaitable[int]], prompt: Prompt) -> int:
    """Return how many tokens a server reads of the prompt padded to a long turn. Raise `ContextError` if it is cut.

    Each word of the padding is one token, so the two counts differ by a known amount whatever the tokenizer.
    """
    plain = await count_tokens(prompt)
    if plain < _MIN_BELIEVABLE_TOKENS:
        raise ReasonerError("does not say how many tokens it read")
    padded = await count_tokens(replace(prompt, message=prompt.message + " the" * _GROWTH_TOKENS))
    if padded - plain < 0.98 * _GROWTH_TOKENS:
        raise ContextError(hint=f"it read {padded:,} tokens of a longer prompt")
    return padded


def seems_cut(prompt: Prompt, tokens_read: int) -> bool:
    """Guess from one answer whether its prompt was cut. It errs towards no, since tokenizers and templates differ."""
    if tokens_read < _MIN_BELIEVABLE_TOKENS:
        return False
    if prompt.rounds and tokens_read < prompt.rounds[-1].thought.input_tokens:
        return True  # each round adds to the last, so earlier messages were dropped
    fills_a_usual_context = tokens_read.bit_count() == 1  # a power of two
    most_characters_a_token = _USUAL_CHARACTERS_A_TOKEN if fills_a_usual_context else _MAX_CHARACTERS_A_TOKEN
    return _characters(prompt) / tokens_read > most_characters_a_token


def advice(prompt: Prompt) -> str:
    """Say what size of context to set, which is more than the usual if many domains are installed."""
    needed = _characters(prompt) // _USUAL_CHARACTERS_A_TOKEN + _GROWTH_TOKENS
    advised = max(_MIN_ADVISED_TOKENS, 2 ** needed.bit_length())
    return (
        f"A long turn takes about {round(needed, -2):,} tokens. Start Ollama with OLLAMA_CONTEXT_LENGTH={advised}, "
        "or give another server a context of that size."
    )


def _characters(prompt: Prompt) -> int:
    data = [[vars(tool) for tool in prompt.tools], [past.results for past in prompt.rounds]]
    snapshot = prompt.snapshot.model_dump_json(exclude_defaults=True)
    as_json = json.dumps(data, separators=(",", ":"), ensure_ascii=False)
    return len(prompt.instructions + as_json + snapshot + prompt.message)
