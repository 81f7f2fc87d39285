"""A `studiobay.tool.Context` that keeps everything in memory."""

import json
from dataclasses import dataclass, field

from studiobay.acts.project import Project
from studiobay.acts.publication import Publication
from studiobay.base.media import MediaStore
from studiobay.base.model import Json, canonical
from studiobay.base.ordering import Position


class Died(BaseException):
    """The worker is gone. No `except Exception` in a tool gets to tidy up."""


def as_stored(data: Json) -> Json:
    stored: Json = json.loads(canonical(data))
    return stored


@dataclass
class MemoryContext:
    project: Project
    media: MediaStore
    key: str
    inverse: Json = field(default_factory=dict)
    checkpoint: Json = field(default_factory=dict)
    dies_at_save: int | None = None
    saves: int = 0
    run: str = "test"
    entry: int = 1
    position: Position = (0, 0)
    subject: Json = field(default_factory=dict)
    approval: Json = field(default_factory=dict)
    reported: list[Publication] = field(default_factory=list)

    def progress(self, fraction: float, note: str = "") -> None:
        pass

    async def save(self, checkpoint: Json) -> None:
        if self.saves == self.dies_at_save:
            raise Died
        self.saves, self.checkpoint = self.saves + 1, as_stored(checkpoint)

    async def confirm(self) -> None:
        pass

    async def taken_out(self) -> set[str]:
        return set()

    async def publications(self) -> list[Publication]:
        return list(self.reported)

    async def report(self, publication: Publication) -> None:
        self.reported = [publication]
