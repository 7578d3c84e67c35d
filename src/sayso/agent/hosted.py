"""Calls a language model through pydantic-ai. This module is slow to load, so it is imported only if a model is set."""

import asyncio
import json
import logging
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from http.cookiejar import DefaultCookiePolicy
from typing import Any, cast
from urllib.parse import unquote, urlsplit

import stamina
from pydantic_ai import direct, messages
from pydantic_ai.exceptions import ModelAPIError, UserError
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from sayso.agent import answer_text, context_size
from sayso.agent.model_errors import TransientError, error_for
from sayso.agent.reasoner import Prompt, ReasonerError, Thought, ping
from sayso.core.entries import ToolCall
from sayso.core.text import one_line, storable

_MAX_OUTPUT_TOKENS = 4096
_MIN_OUTPUT_TOKENS = 16  # OpenAI refuses a lower cap
_MAX_ARGUMENT_CHARACTERS = 20_000
_LARGEST_ANSWER_BYTES = 1_000_000
_BE_BRIEF = "\nYour last answer ran too long and was lost. Do not deliberate: make the calls, or answer in a sentence."
_SELF_HOSTED = ("compatible", "ollama", "vllm")

logger = logging.getLogger(__name__)


class ModelSetupError(Exception):
    """The model's client could not be created. The message is the library's own."""


# Three tries, 0.5 and then 2 seconds apart. Each has its own timeout, so there is none for the whole.
# The SDKs' own retries would not do: they repeat a call that timed out, and not one that was garbled.
_with_retries = stamina.AsyncRetryingCaller(
    attempts=3, timeout=None, wait_initial=0.5, wait_exp_base=4, wait_jitter=0
).on(TransientError)


@dataclass
class HostedModel:
    name: str
    model: Model
    timeout_seconds: float
    secrets: Collection[str] = field(default=(), repr=False)
    _has_called_a_tool: bool = False
    _has_warned_of_a_cut: bool = False

    @property
    def is_self_hosted(self) -> bool:
        """Say whether the operator may run the server, and so have chosen the size of its context."""
        return self.model.system in _SELF_HOSTED

    async def think(self, prompt: Prompt) -> Thought:
        """Ask the model, and raise `ReasonerError` if it fails or cannot call tools.

        Some small models, and some servers' templates, cannot call tools. Their talk would lead the user nowhere.
        """
        try:
            thought = await self._ask(prompt)
            if not (thought.calls or self._has_called_a_tool) and not (await self._ask(ping())).calls:
                raise ReasonerError("cannot call tools")
        except ReasonerError as error:
            _log(error, prompt)
            raise
        self._has_called_a_tool = True
        return thought

    async def count_tokens(self, prompt: Prompt) -> int:
        """Return how many tokens of the prompt the server says it read, or 0 if it does not say."""
        return (await self._request(prompt, {"max_tokens": _MIN_OUTPUT_TOKENS})).usage.input_tokens

    async def _ask(self, prompt: Prompt) -> Thought:
        response = await _with_retries(self._request, prompt, {})
        self._warn_if_cut(prompt, response.usage.input_tokens)
        if response.finish_reason == "length":
            response = await self._ask_for_less(prompt)
        return _thought(_tidied(response, {tool.name for tool in prompt.tools}))

    async def _ask_for_less(self, prompt: Prompt) -> messages.ModelResponse:
        """Ask once more, for a brief answer with no reasoning. The same request would be cut off in the same way."""
        brief = replace(prompt, instructions=prompt.instructions + _BE_BRIEF)
        try:
            response = await self._request(brief, {"thinking": False})
        except ReasonerError as error:
            raise ReasonerError("was cut off", hint=f"asked again, it {error}", said=error.said) from None
        if response.finish_reason == "length":
            raise ReasonerError("was cut off")
        return response

    def _warn_if_cut(self, prompt: Prompt, tokens_read: int) -> None:
        if self.is_self_hosted and not self._has_warned_of_a_cut and context_size.seems_cut(prompt, tokens_read):
            self._has_warned_of_a_cut = True
            seen = f"{self.name} read only {tokens_read:,} tokens of a prompt, so its context seems too small."
            logger.warning("%s %s", seen, context_size.advice(prompt))

    async def _request(self, prompt: Prompt, settings: ModelSettings) -> messages.ModelResponse:
        tools = [
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.parameters, strict=False
            )
            for tool in prompt.tools
        ]
        parameters = ModelRequestParameters(function_tools=tools, allow_text_output=True)
        usual = {
            "max_tokens": _MAX_OUTPUT_TOKENS,
            "timeout": self.timeout_seconds + 1,
            "anthropic_cache_instructions": True,
        }
        try:
            async with asyncio.timeout(self.timeout_seconds):
                return await direct.model_request(
                    self.model,
                    _messages(prompt),
                    model_settings=cast(ModelSettings, usual | settings),
                    model_request_parameters=parameters,
                )
        except TimeoutError:
            raise ReasonerError(f"did not answer within {self.timeout_seconds:g} seconds") from None
        except ModelAPIError as error:
            raise error_for(error, self.secrets) from None
        except Exception as error:  # each client fails in its own way on a garbled answer
            raise TransientError(f"gave an answer that could not be read ({type(error).__name__})") from None


def _log(error: ReasonerError, prompt: Prompt) -> None:
    """Put the server's words in the operator's log, less the user's message and any JSON, which may quote the user.

    The level is below a warning's, which a chat would print beside the notice that says the same.
    """
    said = error.said.partition("{")[0]
    if prompt.message:
        said = re.sub(rf"(?<!\w){re.escape(one_line(prompt.message))}(?!\w)", "[message]", said)
    logger.info("model.error", extra={"about": {"reason": str(error), "said": said.strip() or None}})


def connect(name: str, url: str | None, key: str | None, timeout_seconds: float) -> HostedModel:
    """Create the client for `provider:name`, or for a bare name on the OpenAI-compatible server at `url`."""
    os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
    os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    stamina.instrumentation.set_on_retry_hooks([])  # by default it logs each retry, which would print into the chat
    try:
        model = _openai_compatible_model(name, url, key) if url else infer_model(name)
    except (UserError, ValueError, ImportError) as error:
        raise ModelSetupError(str(error).splitlines()[0]) from error
    client: Any = getattr(model, "client", None)
    if hasattr(client, "max_retries"):
        client.max_retries = 0  # stamina's are enough, and are bounded alike for every provider
    if http := getattr(model.provider, "_own_http_client", None):  # all users share it, so it must keep no cookies
        http.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=()))
        http.event_hooks["response"].append(_refuse_if_huge)
    password = urlsplit(url or "").password or ""
    return HostedModel(name, model, timeout_seconds, secrets=(key or "", password, unquote(password)))


async def _refuse_if_huge(response: Any) -> None:
    """Refuse an answer far longer than the tokens asked for, since the SDK would parse it on the event loop."""
    if len(await response.aread()) > _LARGEST_ANSWER_BYTES:
        raise ValueError("The model's answer is too large.")


def _openai_compatible_model(name: str, url: str, key: str | None) -> Model:
    from sayso.agent.compatible import CompatibleModel  # OpenAI's SDK is slow to load, and not every model needs it

    return CompatibleModel(name, url, key)


def _messages(prompt: Prompt) -> list[messages.ModelMessage]:
    snapshot = prompt.snapshot.model_dump_json(exclude_defaults=True).replace("<", "\\u003c")
    opening = f"<situation>\n{snapshot}\n</situation>\n\nThe person's new message:\n{prompt.message}"
    history: list[messages.ModelMessage] = [
        messages.ModelRequest([messages.UserPromptPart(opening)], instructions=prompt.instructions)
    ]
    for past in prompt.rounds:
        results = [
            messages.ToolReturnPart(call.name, result, tool_call_id=call.id)
            for call, result in zip(past.thought.calls, past.results, strict=True)
        ]
        history.append(cast(messages.ModelResponse, past.thought.native))
        history.append(messages.ModelRequest(results, instructions=prompt.instructions))
    return history


def _tidied(response: messages.ModelResponse, tools: Collection[str]) -> messages.ModelResponse:
    """Leave only words for the user in an answer's text, and turn calls that were written there into real ones."""
    text = response.text or ""
    words, written = answer_text.split_calls(answer_text.without_reasoning(text), tools)
    calls = response.tool_calls or [messages.ToolCallPart(call.name, call.arguments) for call in written]
    if answer_text.looks_like_code(words, tools):
        if not calls:
            raise ReasonerError("answered in code")
        words = ""
    if words == text:
        return response
    parts = [part for part in response.parts if not isinstance(part, messages.TextPart | messages.ToolCallPart)]
    said = [messages.TextPart(words)] if words else []
    return replace(response, parts=[*parts, *said, *calls])


def _thought(response: messages.ModelResponse) -> Thought:
    calls = []
    for part in response.tool_calls:
        arguments = part.args if isinstance(part.args, str) else json.dumps(part.args or {}, ensure_ascii=False)
        name = storable(part.tool_name[:200])
        calls.append(
            ToolCall(
                id=storable(part.tool_call_id), name=name, arguments=storable(arguments[:_MAX_ARGUMENT_CHARACTERS])
            )
        )
    usage = response.usage
    return Thought(
        storable(response.text or ""), tuple(calls), usage.input_tokens, usage.output_tokens, native=response
    )
