"""The client for an OpenAI-compatible server, such as Ollama, llama.cpp or vLLM. It mends what they give loosely."""

import json
from typing import Any

from openai.types.chat import ChatCompletion
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings

_PROFILE = OpenAIModelProfile(
    openai_chat_supports_max_completion_tokens=False,  # Ollama ignores it, and would have no cap
    supports_thinking=True,  # any model may, whatever its name
    openai_chat_thinking_false_body={"reasoning_effort": "none"},
)


class CompatibleModel(OpenAIChatModel):
    _refuses_max_tokens = False

    def __init__(self, name: str, url: str, key: str | None) -> None:
        provider = OpenAICompatibleProvider("compatible", base_url=url, api_key=key or "none", profile=_PROFILE)
        super().__init__(name, provider=provider)

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        """Cap the answer with `max_tokens`, until the server asks for `max_completion_tokens` instead.

        OpenAI's own reasoning models do, and behind a gateway they can have any name.
        """
        if not self._refuses_max_tokens:
            try:
                return await super().request(messages, model_settings, model_request_parameters)
            except ModelHTTPError as error:
                if error.status_code != 400 or "max_completion_tokens" not in str(error.body):
                    raise
        settings = ModelSettings(**model_settings or {})
        settings["extra_body"] = {"max_completion_tokens": settings.pop("max_tokens")}
        response = await super().request(messages, settings, model_request_parameters)
        self._refuses_max_tokens = True
        return response

    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        """Fill in the fields that servers leave out and that Sayso has no use for, and then validate the rest."""
        answer = response.model_dump(warnings=False)
        answer |= {"id": "", "object": "chat.completion", "created": 0, "model": self.model_name}
        if usage := answer["usage"]:
            usage |= {name: usage[name] or 0 for name in ("prompt_tokens", "completion_tokens", "total_tokens")}
        for index, choice in enumerate(answer["choices"] or ()):
            choice["index"] = index
            _mend(choice["message"])
        return LenientChatCompletion.model_validate(answer)


def _mend(message: dict[str, Any]) -> None:
    message["role"] = "assistant"
    content = message["content"]
    if isinstance(content, str) and content.rfind("<think>") > content.rfind("</think>"):
        message["content"] += "</think>"  # or pydantic-ai drops the opening tag, and takes the reasoning for words
    for call in message["tool_calls"] or ():
        call["id"] = str(call["id"] or "")  # pydantic-ai makes one up for an empty one
        arguments = call["function"]["arguments"]
        if not isinstance(arguments, str):
            call["function"]["arguments"] = json.dumps(arguments or {}, ensure_ascii=False)
