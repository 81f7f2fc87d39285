"""What went wrong, where, and what to do about it."""

from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError, field_validator
from pydantic_core import ErrorDetails

from studiobay.base.model import Input, Model
from studiobay.base.spelling import shortened

# Problems travel in Temporal's history, so both their number and their length are bounded.
MOST_PROBLEMS = 200
_LONGEST_TEXT = 1500

M = TypeVar("M", bound=BaseModel)


class Problem(Model):
    message: str
    hint: str = ""
    step: str | None = None

    @field_validator("message", "hint")
    @classmethod
    def _bounded(cls, text: str) -> str:
        return shortened(text.encode(errors="replace").decode().replace("\0", ""), _LONGEST_TEXT)

    def at(self, step: str | None) -> "Problem":
        return self if self.step else self.model_copy(update={"step": step})

    def __str__(self) -> str:
        return " ".join(filter(None, (self.step and f"{self.step}:", self.message, self.hint)))


class Refusal(Exception):
    """The request cannot be met, and trying again will not help. It is shown as it is, with no traceback."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.problems = [Problem(message=message, hint=hint)]

    @classmethod
    def of(cls, problems: list[Problem]) -> "Refusal":
        refusal = cls(problems[0].message)
        refusal.problems = problems[:MOST_PROBLEMS]
        if left_out := len(problems) - len(refusal.problems):
            refusal.problems.append(Problem(message=f"And {left_out:,} more problems.", hint="Mend these first."))
        return refusal

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def parse(model: type[M], data: Any) -> M:
    """Validate `data`, or refuse with every fault in it."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise Refusal.of([_problem(model, fault) for fault in error.errors(include_url=False)]) from None


def _problem(model: type[BaseModel], fault: ErrorDetails) -> Problem:
    field = ".".join(map(str, fault["loc"]))
    at_top = len(fault["loc"]) == 1
    hint = (field in model.model_fields and model.model_fields[field].description) or ""
    match fault["type"]:
        case "extra_forbidden":
            hint = model.hint_for(field) if at_top and issubclass(model, Input) else "Remove it."
            return Problem(message=f"`{field}` is not known.", hint=hint)
        case "missing":
            return Problem(message=f"`{field}` is missing.", hint=hint or "Add it.")
        case "model_type" | "dict_type":
            reason = "Expected an object with named fields"
        case "string_pattern_mismatch":
            reason = "Has characters that are not allowed here"
        case _:
            reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
    given = f" (got {shortened(repr(fault['input']), 60)})" if isinstance(fault["input"], str | int | float) else ""
    return Problem(message=f"`{field}`: {reason}{given}." if field else f"{reason}{given}.", hint=hint)


class Reply(Model):
    state: Literal["completed", "refused", "stopped", "undo_failed", "failed"] = "completed"
    """`stopped` is an undo that took back what it could before it met an irreversible act."""
    problems: tuple[Problem, ...] = ()
