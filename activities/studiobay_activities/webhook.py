"""The signed webhook. It follows the Standard Webhooks scheme, so receivers can use any library for it."""

import base64
import hmac
import time
from typing import Annotated

from pydantic import Field, SecretStr

from studiobay.model import Input, canonical
from studiobay.seam import Notice


class WebhookSettings(Input):
    """The `[webhook]` table of the settings."""

    url: Annotated[str, Field(pattern=r"^https?://\S+$")]
    secret: Annotated[SecretStr, Field(min_length=16)]
    """At least 16 characters. Its UTF-8 bytes are the HMAC key."""


def send(settings: WebhookSettings, notice: Notice) -> None:
    """Raises unless the receiver answers 2xx. A redirect is not followed."""
    import urllib3

    body = canonical({"type": notice.event, "data": notice.status}).encode()
    sent_at = str(int(time.time()))
    key = settings.secret.get_secret_value().encode()
    signature = base64.b64encode(hmac.digest(key, f"{notice.id}.{sent_at}.".encode() + body, "sha256")).decode()
    headers = {
        "content-type": "application/json",
        "webhook-id": notice.id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{signature}",
    }
    options = {"timeout": 15, "retries": False, "preload_content": False}
    with urllib3.PoolManager().request("POST", settings.url, body=body, headers=headers, **options) as answer:
        if not 200 <= answer.status < 300:
            raise ConnectionError(f"The webhook's receiver answered {answer.status}")
