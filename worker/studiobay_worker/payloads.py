"""How a worker reads payloads, and writes failures."""

from typing import Any

from temporalio.api.common.v1 import Payload
from temporalio.api.failure.v1 import Failure
from temporalio.contrib.pydantic import PydanticPayloadConverter
from temporalio.converter import DataConverter, DefaultFailureConverter, PayloadConverter
from temporalio.exceptions import ApplicationError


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


class _WithoutTraces(DefaultFailureConverter):
    """Whoever can read a run's history has no use for a worker's stack. Real faults have theirs in its log."""

    def to_failure(self, exception: BaseException, payload_converter: PayloadConverter, failure: Failure) -> None:
        super().to_failure(exception, payload_converter, failure)
        if isinstance(exception, ApplicationError):
            failure.ClearField("stack_trace")


CONVERTER = DataConverter(payload_converter_class=_Tolerant, failure_converter_class=_WithoutTraces)
