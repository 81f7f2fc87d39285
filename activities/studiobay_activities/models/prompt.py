"""One request as it goes to the provider: instructions, tools, and as much of the conversation as the model holds."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai import ModelMessage, ModelRequest, ModelResponse

from studiobay.base.media import MediaStore
from studiobay.messages.agents import Question
from studiobay_activities.models.endings import sendable
from studiobay_activities.models.forms import Form
from studiobay_activities.models.json_calls import JsonCalls, as_text
from studiobay_activities.models.messages import next_request, storable
from studiobay_activities.models.pictures import with_pictures
from studiobay_activities.models.provider import Failure, Provider
from studiobay_activities.models.roles import ROLES
from studiobay_activities.models.shortening import Shortener, Shortening
from studiobay_activities.models.sizes import LEAST_BYTES_A_TOKEN, USUAL_BYTES_A_TOKEN, size_of_prefix
from studiobay_activities.models.toolset import RoleToolset

_USABLE_SHARE = 0.9
"""Of the context, and of a size that the provider has refused: both are known only roughly in bytes."""


class Prompt:
    def __init__(
        self,
        question: Question,
        provider: Provider,
        toolset: RoleToolset,
        form: Form | None,
        before: Sequence[ModelMessage],
        facts: str | None,
    ) -> None:
        """`before` is the conversation so far, as stored."""
        self._provider, settings = provider, provider.settings
        by_schema = form is not None and "json_schema" in (settings.answers, settings.calls)
        parameters = toolset.parameters(json_schema=by_schema, strict=provider.needs_strict_schemas)
        self._json_calls = JsonCalls(parameters) if form is None and settings.calls == "json_schema" else None
        self._parameters = self._json_calls.parameters(before) if self._json_calls else parameters
        guide = self._json_calls.guide if self._json_calls else form.guide if form and by_schema else ""
        house_style = f"The studio's owner adds:\n{settings.instructions}" * bool(settings.instructions)
        self._instructions = "\n\n".join(filter(None, (ROLES[question.role].instructions, guide, house_style)))
        self._prefix = size_of_prefix(self._instructions, self._parameters)

        earlier = [sendable(it) if isinstance(it, ModelResponse) else it for it in before]
        self._request = next_request(question, earlier, facts)
        self._shortener = Shortener([*earlier, self._request], with_pictures=provider.takes_images)
        last = (before[-2].metadata if before else None) or {}
        self._last_shortening = Shortening.model_validate(last.get("shortening") or {})
        self._last_size: int = last.get("bytes", 0)
        self._last_tokens = before[-1].usage.input_tokens if before and isinstance(before[-1], ModelResponse) else 0
        self._last_output = before[-1].usage.output_tokens if before and isinstance(before[-1], ModelResponse) else 0
        self._fit(self._shortener.without_outdated(self._last_shortening))

    @property
    def most_input_tokens(self) -> int:
        """As far as can be told. Once the provider has counted the conversation, only what is new is a guess."""
        if self._last_tokens and self._last_size and self._shortening == self._last_shortening:
            new = max(0, self._size - self._last_size)
            return self._last_tokens + self._last_output + new // LEAST_BYTES_A_TOKEN
        return self._size // LEAST_BYTES_A_TOKEN

    @property
    def request(self) -> ModelRequest:
        """To be stored: it is whole, and says how it was sent."""
        shortening = self._shortening.model_dump(exclude_defaults=True) or None
        metadata = (self._request.metadata or {}) | {
            "shortening": shortening,
            "bytes": self._size,
            "is_blind": not self._provider.takes_images,
        }
        return replace(self._request, instructions=self._instructions, metadata=metadata)

    def shorten(self) -> bool:
        """After the provider has refused it as too long. False if nothing more can go."""
        refused = self._size
        self._fit(self._shortening.but(most_bytes=int(refused * _USABLE_SHARE)))
        return self._size < refused

    async def send(self, media: MediaStore) -> ModelResponse:
        *before, last = self._shortener.sent(self._shortening)
        assert isinstance(last, ModelRequest)
        messages = [*before, replace(last, instructions=self._instructions)]
        sent = await with_pictures(messages, media, can_see=self._provider.takes_images)
        json_calls = self._json_calls
        sent = as_text(sent) if self._provider.settings.calls == "json_schema" else sent
        response = await self._provider.request(sent, self._parameters)
        try:
            return storable(json_calls.read(storable(response)) if json_calls else response)
        except (ValueError, RecursionError):
            message = f"The model `{self._provider.name}` gave an answer that is nested too deeply to be stored."
            raise Failure(message, f"Give another `name` under {self._provider.table}.", served=True) from None

    def _fit(self, shortening: Shortening) -> None:
        limits = [limit for limit in (shortening.most_bytes, self._context_bytes) if limit]
        self._shortening = self._shortener.within(shortening, min(limits) - self._prefix) if limits else shortening
        self._size = self._prefix + self._shortener.size(self._shortening)

    @property
    def _context_bytes(self) -> float | None:
        if (context := self._provider.context_tokens) is None:
            return None
        for_input = context - min(self._provider.settings.max_output_tokens, context // 4)
        is_counted = self._last_tokens and self._last_size
        return _USABLE_SHARE * for_input * (self._last_size / self._last_tokens if is_counted else USUAL_BYTES_A_TOKEN)
