"""The signed webhook. It follows the Standard Webhooks scheme, so receivers can use any library for it."""

import base64
import hmac
import time
from contextlib import suppress
from typing import Annotated, Self

from pydantic import Field, SecretStr, model_validator

from studiobay.base.model import Input, Json, canonical
from studiobay.messages.internal import Notice

_SHORTEST_KEY = 24


class WebhookSettings(Input):
    """The `[webhook]` table of the settings."""

    url: Annotated[str, Field(pattern=r"^https?://\S+$")]
    """Where each notice is posted."""
    secret: SecretStr
    """The key that signs it, in base64, with or without `whsec_` before it. Make one: `openssl rand -base64 32`."""

    @property
    def key(self) -> bytes:
        return base64.b64decode(self.secret.get_secret_value().removeprefix("whsec_"), validate=True)

    @model_validator(mode="after")
    def _has_a_key(self) -> Self:
        with suppress(ValueError):
            if len(self.key) >= _SHORTEST_KEY:
                return self
        raise ValueError(f"`secret` must be {_SHORTEST_KEY} bytes or more, in base64: `openssl rand -base64 32`")


def send(settings: WebhookSettings, notice: Notice) -> None:
    """Raises unless the receiver answers 2xx. A redirect is not followed."""
    import urllib3

    body = canonical({"type": notice.event, "data": notice.status}).encode()
    sent_at = str(int(time.time()))
    signed = f"{notice.id}.{sent_at}.".encode() + body
    signature = base64.b64encode(hmac.digest(settings.key, signed, "sha256")).decode()
    headers = {
        "content-type": "application/json",
        "webhook-id": notice.id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{signature}",
    }
    options: Json = {"timeout": 15, "retries": False, "preload_content": False}
    with urllib3.PoolManager().request("POST", settings.url, body=body, headers=headers, **options) as answer:
        if not 200 <= answer.status < 300:
            raise ConnectionError(f"The webhook's receiver answered {answer.status}")
