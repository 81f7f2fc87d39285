"""The `[model]` table of the settings, and its table for each role."""

from typing import Annotated, Literal

from pydantic import Field, SecretStr

from studiobay.base.model import Input
from studiobay.base.money import Dollars
from studiobay.messages.agents import Role

_HOSTED = ("anthropic:", "openai:", "openai-chat:", "openai-responses:", "google:", "google-cloud:")
_OF_ONE_MODEL = {"usd_per_million_tokens", "context_tokens", "images"}


class RoleSettings(Input):
    name: Annotated[str, Field(min_length=1)] | None = None
    """Any Pydantic AI model, such as `anthropic:claude-sonnet-4-6`. With `base_url`, that endpoint's model name."""
    base_url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    """An OpenAI-compatible chat endpoint."""
    api_key: SecretStr | None = None
    """For `base_url`, if it needs one. A hosted provider reads its own variable, such as `ANTHROPIC_API_KEY`."""
    instructions: Annotated[str, Field(max_length=20_000)] = ""
    """Told to the agent after its own instructions: a show's house style. A role's follow those of `[model]`."""
    usd_per_million_tokens: tuple[Dollars, Dollars] | None = None
    """Input and output, for a model with no known price."""
    images: bool | None = None
    """Whether the model takes images. By default a hosted one does, and one at `base_url` does not."""
    answers: Literal["tool", "json_schema"] = "tool"
    """How a plan or a verdict is asked for. `json_schema` has the server hold the model to the schema."""
    calls: Literal["tool", "json_schema"] = "tool"
    """How an editor's calls are asked for. `json_schema` is for a model that cannot call tools."""
    context_tokens: Annotated[int, Field(ge=2000)] | None = None
    """How much the model can hold. By default what is listed for it, or else what its server's refusals show."""
    max_output_tokens: Annotated[int, Field(ge=16)] = 4096
    """The longest answer. Each request reserves this much of the budget."""
    timeout_s: Annotated[float, Field(gt=0, le=3600)] = 120
    """The longest wait for one answer."""
    attempts: Annotated[int, Field(ge=1, le=20)] = 4
    """For each request, when the provider is busy, failing or out of reach."""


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
        is_hosted = own.name not in (None, self.name) and str(own.name).startswith(_HOSTED)
        base_url = own.base_url or (None if is_hosted else self.base_url)
        if base_url != self.base_url:
            shared -= {"base_url", "api_key"}
        if own.name not in (None, self.name) and (base_url is None or base_url != self.base_url):
            shared -= _OF_ONE_MODEL
        instructions = "\n\n".join(filter(None, (self.instructions.strip(), own.instructions.strip())))
        inherited = {name: getattr(self, name) for name in shared - own.model_fields_set}
        return own.model_copy(update=inherited | {"instructions": instructions})

    def table_of(self, role: Role) -> str:
        """Where a message tells the user to change a setting."""
        return f"`[model.{role}]`" if getattr(self, role) else "`[model]`"
