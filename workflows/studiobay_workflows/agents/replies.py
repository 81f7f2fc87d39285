"""What an agent reads of a call. It is sent again with every later request, so it holds nothing of no use."""

import json
from collections.abc import Sequence
from typing import Any

from studiobay.acts.decision import Decision
from studiobay.acts.stored_results import is_stored_result
from studiobay.base.media import MediaRef, pictures_in
from studiobay.base.model import Json
from studiobay.base.problems import Problem
from studiobay.base.spelling import shortened
from studiobay.messages.agents import ToolReply
from studiobay.messages.internal import StepOutcome

_LONGEST_COMPLAINT = 8000


def of_outcome(outcome: StepOutcome) -> ToolReply:
    too_large = {"note": "The result is too large. Ask for less."}
    result = too_large if is_stored_result(outcome.result) else outcome.result
    return of_result({"done": outcome.summary, **({"entry": outcome.entry} if outcome.entry else {}), **result})


def of_result(result: Json) -> ToolReply:
    text = json.dumps(_lean(result), ensure_ascii=False, separators=(",", ":"))
    return ToolReply(text=text, pictures=tuple(pictures_in(result)))


def of_decline(decision: Decision) -> ToolReply:
    told = {"declined": "A person declined this call, so it was not carried out.", "reason": decision.reason}
    return of_result({key: value for key, value in told.items() if value}).model_copy(update={"failed": True})


def complaint(problems: Sequence[Problem]) -> str:
    return shortened("\n".join(map(str, problems)), _LONGEST_COMPLAINT)


def _lean(data: Any) -> Any:
    """A picture is known by the start of its hash."""
    if isinstance(data, list | tuple):
        return list(map(_lean, data))
    if not isinstance(data, dict):
        return int(data) if isinstance(data, float) and data.is_integer() and abs(data) < 1e15 else data
    if data.keys() == MediaRef.model_fields.keys() and pictures_in(data):
        return data["sha256"][:8]
    return {key: _lean(value) for key, value in data.items()}
