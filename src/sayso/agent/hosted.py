"""Calls a language model through pydantic-ai. This module is slow to load, so it is imported only if a model is set."""

import asyncio
import json
import os
import re
from dataclasses import dataclass
from http.cookiejar import DefaultCookiePolicy
from typing import Any, cast

import stamina
from pydantic_ai import direct, messages
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, UserError
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from sayso.agent.reasoner import Prompt, ReasonerError, Thought, ping
from sayso.core.entries import ToolCall
from sayso.core.text import storable

_TRANSIENT_STATUSES = frozenset({408, 409, 429})
_STATUS_HINTS = {401: " (check its key)", 403: " (check its key)", 404: " (check its name)"}
_MAX_OUTPUT_TOKENS = 4096
_MAX_ARGUMENT_CHARACTERS = 20_000
_LOOKS_LIKE_CODE = re.compile(r'\s*(```(json)?\s*)?(\[?\s*\{\s*"|<(tool_call|function|situation)\b)')


class ModelSetupError(Exception):
    """The model's client could not be created. The message is the library's own."""


class _TransientError(ReasonerError):
    """The call failed in a way that another try may fix."""


# Three tries, 0.5 and then 2 seconds apart. Each has its own timeout, so there is none for the whole.
# The SDKs' own retries would not do: they repeat a call that timed out, and not one that was garbled or cut off.
_with_retries = stamina.AsyncRetryingCaller(
    attempts=3, timeout=None, wait_initial=0.5, wait_exp_base=4, wait_jitter=0
).on(_TransientError)


@dataclass
class HostedModel:
    name: str
    model: Model
    timeout_seconds: float
    _has_called_a_tool: bool = False

    async def think(self, prompt: Prompt) -> Thought:
        """Ask the model, and raise `ReasonerError` if it fails or cannot call tools.

        Some small models, and some servers' templates, cannot call tools. Their talk would lead the user nowhere.
        """
        thought = await _with_retries(self._ask_once, prompt)
        if not (thought.calls or self._has_called_a_tool):
            probe = await _with_retries(self._ask_once, ping())
            if not probe.calls:
                raise ReasonerError("cannot call tools")
        self._has_called_a_tool = True
        if _LOOKS_LIKE_CODE.match(thought.text) and not thought.calls:
            raise ReasonerError("answered in code")
        return thought

    async def _ask_once(self, prompt: Prompt) -> Thought:
        tools = [
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.parameters, strict=False
            )
            for tool in prompt.tools
        ]
        parameters = ModelRequestParameters(function_tools=tools, allow_text_output=True)
        wanted = {
            "max_tokens": _MAX_OUTPUT_TOKENS,
            "timeout": self.timeout_seconds + 1,
            "anthropic_cache_instructions": True,
        }
        try:
            async with asyncio.timeout(self.timeout_seconds):
                response = await direct.model_request(
                    self.model,
                    _messages(prompt),
                    model_settings=cast(ModelSettings, wanted),
                    model_request_parameters=parameters,
                )
        except TimeoutError:
            raise ReasonerError(f"did not answer within {self.timeout_seconds:g} seconds") from None
        except ModelHTTPError as error:
            raise _error_for(error.status_code) from None
        except ModelAPIError:
            raise _TransientError("could not be reached, or broke off") from None
        except Exception as error:  # each client fails in its own way on a garbled answer
            raise _TransientError(f"gave an answer that could not be read ({type(error).__name__})") from None
        if response.finish_reason == "length":
            raise _TransientError("was cut off")
        return _thought(response)


def _error_for(status: int) -> ReasonerError:
    """Describe a failed call by its HTTP status alone, because the body may quote the key."""
    if status in _TRANSIENT_STATUSES or status >= 500:
        return _TransientError(f"answered HTTP {status}")
    return ReasonerError(f"answered HTTP {status}{_STATUS_HINTS.get(status, '')}")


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
    return HostedModel(name, model, timeout_seconds)


def _openai_compatible_model(name: str, url: str, key: str | None) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    # Always pass a key, or the client would send OPENAI_API_KEY to whoever runs this server.
    return OpenAIChatModel(name, provider=OpenAIProvider(base_url=url, api_key=key or "none"))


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
