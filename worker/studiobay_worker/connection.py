"""Connects to Temporal, as its standard environment settings say."""

from typing import Any

from temporalio.client import Client
from temporalio.envconfig import ClientConfig

from studiobay.base.problems import Refusal
from studiobay_worker.payloads import CONVERTER
from studiobay_worker.telemetry import runtime, tracing


async def connect(address: str | None, *, metrics_address: str | None = None, **options: Any) -> Client:
    """With an `address`, which is the embedded server's, the user's TLS, API key and namespace do not apply."""
    try:
        config: dict[str, Any] = {"target_host": address} if address else {**ClientConfig.load_client_connect_config()}
        config |= {"data_converter": CONVERTER, "interceptors": tracing(), "runtime": runtime(metrics_address)}
        return await Client.connect(**config | options)
    except (RuntimeError, ValueError, OSError) as error:
        hint = "Check that it is up, and TEMPORAL_ADDRESS and its companions. Unset it to use the embedded server."
        raise Refusal(f"Temporal cannot be reached: {str(error)[:300]}", hint) from None
