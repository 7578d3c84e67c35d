"""A language model, through pydantic-ai's model layer. Imported only when one is set, as it is slow to load."""

import asyncio
import json
import os
import re
from dataclasses import dataclass
from http.cookiejar import DefaultCookiePolicy
from typing import Any, cast

from pydantic_ai import direct, messages
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, UserError
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from sayso.agent.reasoner import Prompt, ReasonerError, Thought, ping
from sayso.core.entries import ToolCall
from sayso.core.text import storable

_PAUSES_SECONDS = (0.5, 2.0)  # before the second try, and the third
_PASSING_STATUSES = frozenset({408, 409, 429})
_MOST_OUTPUT_TOKENS = 4096
_LONGEST_ARGUMENTS = 20_000
_CODE = re.compile(r'\s*(```(json)?\s*)?(\[?\s*\{\s*"|<(tool_call|function|situation)\b)')


class ModelSetupError(Exception):
    pass


class _PassingError(ReasonerError):
    """Worth another try."""


@dataclass
class HostedModel:
    name: str
    model: Model
    timeout_seconds: float
    _has_called_a_tool: bool = False

    async def think(self, prompt: Prompt) -> Thought:
        """Some small models, and some servers' templates, cannot call tools. Their talk would lead the user nowhere."""
        thought = await self._persist(prompt)
        if not (thought.calls or self._has_called_a_tool or (await self._persist(ping())).calls):
            raise ReasonerError("cannot call tools")
        self._has_called_a_tool = True
        if _CODE.match(thought.text) and not thought.calls:
            raise ReasonerError("answered in code")
        return thought

    async def _persist(self, prompt: Prompt) -> Thought:
        for pause in _PAUSES_SECONDS:
            try:
                return await self._ask(prompt)
            except _PassingError:
                await asyncio.sleep(pause)
        return await self._ask(prompt)

    async def _ask(self, prompt: Prompt) -> Thought:
        tools = [
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.parameters, strict=False
            )
            for tool in prompt.tools
        ]
        parameters = ModelRequestParameters(function_tools=tools, allow_text_output=True)
        wanted = {
            "max_tokens": _MOST_OUTPUT_TOKENS,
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
            # Never the body, which may quote the key.
            passing = error.status_code in _PASSING_STATUSES or error.status_code >= 500
            hint = {401: " (check its key)", 403: " (check its key)", 404: " (check its name)"}.get(
                error.status_code, ""
            )
            raise (_PassingError if passing else ReasonerError)(f"answered HTTP {error.status_code}{hint}") from None
        except ModelAPIError:
            raise _PassingError("could not be reached, or broke off") from None
        except Exception as error:  # each client fails in its own way on a garbled answer
            raise _PassingError(f"gave an answer that could not be read ({type(error).__name__})") from None
        if response.finish_reason == "length":
            raise _PassingError("was cut off")
        return _thought(response)


def connect(name: str, url: str | None, key: str | None, timeout_seconds: float) -> HostedModel:
    """`provider:name`, or a bare name on the OpenAI-compatible server at `url`."""
    os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
    os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    try:
        model = _on_server(name, url, key) if url else infer_model(name)
    except (UserError, ValueError, ImportError) as error:
        raise ModelSetupError(str(error).splitlines()[0]) from error
    client: Any = getattr(model, "client", None)
    if hasattr(client, "max_retries"):
        client.max_retries = 0  # ours are enough, and are bounded alike for every provider
    if http := getattr(model.provider, "_own_http_client", None):  # all users share it, so it must keep no cookies
        http.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=()))
    return HostedModel(name, model, timeout_seconds)


def _on_server(name: str, url: str, key: str | None) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    # Always a key of our own, or the client would send OPENAI_API_KEY to whoever runs this server.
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
            ToolCall(id=storable(part.tool_call_id), name=name, arguments=storable(arguments[:_LONGEST_ARGUMENTS]))
        )
    usage = response.usage
    return Thought(
        storable(response.text or ""), tuple(calls), usage.input_tokens, usage.output_tokens, native=response
    )
