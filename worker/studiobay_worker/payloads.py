"""How a worker reads payloads."""

from typing import Any

from temporalio.api.common.v1 import Payload
from temporalio.contrib.pydantic import PydanticPayloadConverter
from temporalio.converter import DataConverter


class _Tolerant(PydanticPayloadConverter):
    """A caller's payload that cannot even be decoded would fail its workflow task for ever.

    Workflows and handlers take callers' input untyped, so here it becomes text, which they refuse with a reason.
    """

    def from_payloads(self, payloads: Any, type_hints: list[type] | None = None) -> list[Any]:
        if type_hints:
            return super().from_payloads(payloads, type_hints)
        return [self._untyped(payload) for payload in payloads]

    def _untyped(self, payload: Payload) -> Any:
        try:
            return super().from_payloads([payload])[0]
        except (KeyError, ValueError, RuntimeError):
            return "an unreadable payload"


CONVERTER = DataConverter(payload_converter_class=_Tolerant)
