"""The `[model]` table of the settings, and its table for each role."""

import re
from typing import Annotated, Literal

from pydantic import Field, SecretStr, field_validator

from studiobay.base.model import Input
from studiobay.base.money import Dollars
from studiobay.messages.agents import Role

# Pydantic AI's prefixes, written out since it takes seconds to import. `mistral:7b` is an Ollama tag.
_HOSTED = re.compile(
    r"(alibaba|anthropic|azure|bedrock|cerebras|cloudflare|cohere|crusoe|deepseek|fireworks|github|google|groq|heroku"
    r"|huggingface|litellm|meta|moonshotai|nebius|ollama|openai|openrouter|otari|ovhcloud|sambanova|snowflake|stav"
    r"|system-one|together|typesafe|vercel|vllm|xai|zai)"
    r"(-(chat|chatgpt|cloud|codex|copilot|decisions|interactions|mantle|responses))?:"
    r"|gateway/[\w-]+:|mistral:[a-z-]+tral"
)
_OUTPUT_TOKENS_WITH_THINKING = 16_384
_OF_ONE_MODEL = {"usd_per_million_tokens", "context_tokens", "images", "calls"}


class RoleSettings(Input):
    name: Annotated[str, Field(min_length=1)] | None = None
    """Any Pydantic AI model, such as `anthropic:claude-sonnet-4-6`. With `base_url`, that endpoint's model name."""
    base_url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    """An OpenAI-compatible chat endpoint."""
    api_key: SecretStr | None = None
    """For `base_url`, if it needs one. A hosted provider reads its own variable, such as `ANTHROPIC_API_KEY`."""
    instructions: Annotated[str, Field(max_length=20_000)] = ""
    """Told to the agent after its own instructions: a show's house style. A role's follow those of `[model]`."""
    usd_per_million_tokens: Annotated[tuple[Dollars, ...], Field(min_length=2, max_length=4)] | None = None
    """Input and output, then optionally a cached read and a cache write. By default, the listed price."""
    images: bool | None = None
    """Whether the model takes images. By default a hosted one does, and one at `base_url` does not."""
    answers: Literal["tool", "json_schema"] = "tool"
    """How a plan or a verdict is asked for. `json_schema` has the server hold the model to the schema."""
    calls: Literal["tool", "json_schema"] = "tool"
    """How an editor's calls are asked for. `json_schema` is for a model that cannot call tools."""
    context_tokens: Annotated[int, Field(ge=2000)] | None = None
    """How much the model can hold. By default what is listed for it, or else what its server's refusals show."""
    thinking: Literal["off", "on", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    """How much the model reasons before it answers. By default, as its provider chooses."""
    max_output_tokens: Annotated[int, Field(ge=16, le=10_000_000)] = 4096
    """The longest answer, with its thinking: 16,384 if `thinking` turns that on. Each request reserves this much."""
    timeout_s: Annotated[float, Field(gt=0, le=3600)] = 120
    """The longest wait for one answer."""
    attempts: Annotated[int, Field(ge=1, le=20)] = 4
    """For each request, when the provider is busy, failing or out of reach."""

    @property
    def thinks(self) -> bool:
        return self.thinking not in (None, "off")

    @field_validator("thinking", mode="before")
    @classmethod
    def _takes_a_switch(cls, given: object) -> object:
        return (
            {"true": "on", "false": "off", "none": "off"}.get(str(given).lower(), given) if given is not None else None
        )


class ModelSettings(RoleSettings):
    producer: RoleSettings | None = None
    """What differs for the agent that writes plans."""
    worker: RoleSettings | None = None
    """What differs for the agent that edits in a loop."""
    reviewer: RoleSettings | None = None
    """What differs for the agent that judges its drafts."""
    track_editor: RoleSettings | None = None
    """What differs for the worker's subagent that cuts."""
    system_agent: RoleSettings | None = None
    """What differs for the worker's subagent that answers questions."""

    def of(self, role: Role) -> RoleSettings:
        """A key goes to no other server than it was given for, and a price to no other provider's model."""
        own: RoleSettings = getattr(self, role) or RoleSettings()
        shared = self.model_fields_set & RoleSettings.model_fields.keys()
        is_other_model = own.name not in (None, self.name)
        # An endpoint that `[model]` asks for `openai:gpt-5` is a gateway, which takes such names.
        is_hosted = is_other_model and _HOSTED.match(own.name or "") and not _HOSTED.match(self.name or "")
        server = (own.base_url or ("" if is_hosted else self.base_url) or "").rstrip("/")
        is_other_server = server != (self.base_url or "").rstrip("/")
        if is_other_server:
            shared -= {"base_url", "api_key"}
        if (self.name or self.base_url) and (is_other_server or (is_other_model and not server)):
            shared -= _OF_ONE_MODEL
        instructions = "\n\n".join(filter(None, (self.instructions.strip(), own.instructions.strip())))
        inherited = {name: getattr(self, name) for name in shared - own.model_fields_set}
        settings = own.model_copy(update=inherited | {"instructions": instructions})
        if settings.thinks and "max_output_tokens" not in settings.model_fields_set:
            return settings.model_copy(update={"max_output_tokens": _OUTPUT_TOKENS_WITH_THINKING})
        return settings

    def table_of(self, role: Role) -> str:
        """Where a message tells the user to change a setting."""
        return f"`[model.{role}]`" if getattr(self, role) else "`[model]`"
