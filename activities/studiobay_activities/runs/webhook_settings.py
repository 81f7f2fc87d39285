"""The `[webhook]` table of the settings."""

import base64
from contextlib import suppress
from typing import Annotated, Self

from pydantic import Field, SecretStr, model_validator

from studiobay.base.model import Input

_SHORTEST_KEY = 24


class WebhookSettings(Input):
    """The `[webhook]` table of the settings."""

    url: Annotated[str, Field(pattern=r"^https?://\S+$")]
    """Where each notice is posted."""
    secret: SecretStr
    """The key that signs it, in base64, with or without `whsec_` before it. Make one: `openssl rand -base64 32`."""

    @model_validator(mode="after")
    def _has_a_key(self) -> Self:
        with suppress(ValueError):  # standardwebhooks takes a key of any length, and skips what is not base64.
            key = base64.b64decode(self.secret.get_secret_value().removeprefix("whsec_"), validate=True)
            if len(key) >= _SHORTEST_KEY:
                return self
        raise ValueError(f"`secret` must be {_SHORTEST_KEY} bytes or more, in base64: `openssl rand -base64 32`")
