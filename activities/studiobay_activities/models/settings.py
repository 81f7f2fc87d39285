"""The `[model]` table of the settings."""

from typing import Annotated, Literal

from pydantic import Field, SecretStr

from studiobay.base.model import Input
from studiobay.base.money import Dollars


class ModelSettings(Input):
    name: Annotated[str, Field(min_length=1)] | None = None
    """Any Pydantic AI model, such as `anthropic:claude-sonnet-4-6`. With `base_url`, that endpoint's model name."""
    base_url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    """An OpenAI-compatible chat endpoint."""
    api_key: SecretStr | None = None
    """For `base_url`, if it needs one. A hosted provider reads its own variable, such as `ANTHROPIC_API_KEY`."""
    usd_per_million_tokens: tuple[Dollars, Dollars] | None = None
    """Input and output, for a model with no known price."""
    images: bool | None = None
    """Whether the model takes images. By default a hosted one does, and one at `base_url` does not."""
    answers: Literal["tool", "json_schema"] = "tool"
    """How a plan or a verdict is asked for. `json_schema` holds a model that cannot call tools to the schema."""
    max_output_tokens: Annotated[int, Field(ge=16)] = 4096
    """The longest answer. Each request reserves this much of the budget."""
    timeout_s: Annotated[float, Field(gt=0, le=3600)] = 120
    """The longest wait for one answer."""
    attempts: Annotated[int, Field(ge=1, le=20)] = 4
    """For each request, when the provider is busy, failing or out of reach."""
