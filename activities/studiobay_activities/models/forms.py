"""A role's typed answer: the schema that it is asked for by, and the host's reading of it."""

from collections.abc import Mapping
from typing import Any, Protocol

from studiobay.base.model import Json
from studiobay.base.problems import parse
from studiobay.base.spelling import shortened
from studiobay.messages.agents import Review
from studiobay_activities.models.schemas import schema_of
from studiobay_activities.models.tool_list import Listed

LONGEST_TEXT = 4000


class Form(Protocol):
    @property
    def manuals(self) -> Mapping[str, Listed]:
        """Of the tools that it can name."""

    @property
    def guide(self) -> str:
        """The schema in words, since a server that holds a model to a schema may not show it to the model."""

    def schema(self, *, strict: bool) -> Json:
        """A `strict` one has no free-form object, and few optional fields."""

    def read(self, answer: Any) -> Json: ...


class ReviewForm:
    @property
    def manuals(self) -> Mapping[str, Listed]:
        return {}

    @property
    def guide(self) -> str:
        return 'Answer with JSON: {"accepted": true or false, "feedback": "what to change, or a short note"}'

    def schema(self, *, strict: bool) -> Json:
        return schema_of(Review) | {"required": list(Review.model_fields)}

    def read(self, answer: Any) -> Json:
        if isinstance(answer, dict):
            answer = {key: value for key, value in answer.items() if value is not None}
        review = parse(Review, answer)
        return {"accepted": review.accepted, "feedback": shortened(review.feedback.replace("\0", ""), LONGEST_TEXT)}
