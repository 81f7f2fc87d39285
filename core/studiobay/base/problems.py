"""What went wrong, where, and what to do about it."""

import re
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ValidationError, field_validator
from pydantic_core import ErrorDetails

from studiobay.base.annotations import fields_of, is_model, item_members, members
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
    def of(cls, problems: list[Problem], total: int = 0) -> "Refusal":
        """`total` is how many there are, if only the first are given."""
        refusal = cls(problems[0].message)
        refusal.problems = problems[:MOST_PROBLEMS]
        if left_out := max(total, len(problems)) - len(refusal.problems):
            refusal.problems.append(Problem(message=f"And {left_out:,} more problems.", hint="Mend these first."))
        return refusal

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def parse(model: type[M], data: Any) -> M:
    """Validate `data`, or refuse with every fault in it."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = error.errors(include_url=False)
        raise Refusal.of([_problem(model, fault) for fault in faults[:MOST_PROBLEMS]], len(faults)) from None


@dataclass
class _Place:
    """Where a fault is, as the data spells it. pydantic also names each member of a union that it tried."""

    path: list[str]
    owner: type[BaseModel] | None = None
    """The model whose field the path ends in."""
    description: str = ""
    tried_as: str = ""

    @classmethod
    def of(cls, model: type[BaseModel], location: tuple[int | str, ...]) -> "_Place":
        place, kinds, in_union = cls([]), list[Any]([model]), False
        for part in map(str, location):
            if in_union:
                named = [kind for kind in kinds if is_model(kind) and kind.__name__ in _outermost(part)]
                place.tried_as = named[0].__name__ if named else place.tried_as
                tagged = [kind for kind in kinds if is_model(kind) and _has_tag(kind, part)]
                kinds, in_union = named or tagged or [kind for kind in kinds if not is_model(kind)], False
                continue
            place.path.append(part)
            place.owner = next(filter(is_model, kinds), None)
            if place.owner is None:
                kinds = next(filter(None, map(item_members, kinds)), [])
            else:
                field = fields_of(place.owner).get(part)
                kinds, place.description = (members(field.annotation), field.description or "") if field else ([], "")
            in_union = len(kinds) > 1
        return place


def _outermost(label: str) -> list[str]:
    """The names in a label such as `function-before[check(), Circle]`, and none for `list[Circle]`."""
    return re.findall(r"\w+", label) if label.startswith("function-") or label.isidentifier() else []


def _has_tag(model: type[BaseModel], tag: str) -> bool:
    return any(tag in get_args(field.annotation) for field in fields_of(model).values())


def _problem(model: type[BaseModel], fault: ErrorDetails) -> Problem:
    place = _Place.of(model, fault["loc"])
    field, hint = ".".join(place.path), place.description
    opening = f"As {place.tried_as}, " if place.tried_as else ""
    match fault["type"]:
        case "extra_forbidden":
            owner = place.owner
            hint = owner.hint_for(place.path[-1]) if owner and issubclass(owner, Input) else "Remove it."
            return Problem(message=f"{opening}`{field}` is not known.", hint=hint)
        case "missing":
            return Problem(message=f"{opening}`{field}` is missing.", hint=hint or "Add it.")
        case "model_type" | "dict_type" | "model_attributes_type":
            reason = "Expected an object with named fields"
        case "union_tag_not_found":
            reason = f"Needs {fault['ctx']['discriminator']}, to say which it is"
        case "string_pattern_mismatch":
            reason = "Has characters that are not allowed here"
        case _:
            reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
    given = fault["input"]
    is_short = isinstance(given, str | float) or (isinstance(given, int) and abs(given) < 1e60)
    reason += f" (got {shortened(repr(given), 60)})" if is_short else ""
    return Problem(message=f"{opening}`{field}`: {reason}." if field else f"{reason}.", hint=hint)


class Reply(Model):
    state: Literal["completed", "refused", "stopped", "undo_failed", "failed"] = "completed"
    """`stopped` is an undo that took back what it could before it met an irreversible act."""
    problems: tuple[Problem, ...] = ()
