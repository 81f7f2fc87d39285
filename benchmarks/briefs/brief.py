"""The shape of `briefs.toml`."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from benchmarks.briefs.recordings import Recording, Word
from studiobay.base.model import Input, Json
from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean


class WantedTitle(Input):
    text: str
    during: str = ""
    """The sentence that it lies over. Without one, it is a card that opens the episode."""


class Check(Input):
    """A passage is a sentence's name, or `name/some of its words`.

    Whatever is not mentioned must be intact: every word is heard whole, once, in order and as recorded.
    """

    heard: tuple[str, ...] = ()
    """The passages of the episode, in order. By default all of the recording."""
    gone: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    """Each may stay or go, as a whole."""
    seconds: tuple[float, float] | None = None
    longest_pause: float | None = None
    titles: tuple[WantedTitle, ...] = ()
    captions: bool = False
    """There are captions, of the words that are really said."""
    layout: str = "full"
    shows: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """For each passage, the cameras that are seen, the large one first."""
    most_edits: int | None = None
    asks_about: tuple[str, ...] = ()
    """A question must be asked that has one of these words."""


class Brief(Input):
    name: str
    words: str
    """All that the editor is told."""
    recording: Recording
    through: Literal["loop", "producer"] = "loop"
    budget_usd: float | None = None
    setup: tuple[Json, ...] | None = None
    """Calls after the files are ingested. By default the transcript is imported and the recording is placed."""
    already: tuple[Json, ...] = ()
    """The creator's own edits, after those."""
    check: Check
    solution: tuple[Json, ...] = ()
    solution_says: str = ""

    def passage(self, name: str) -> list[Word]:
        sentence, _, phrase = name.partition("/")
        words = [word for word in self.recording.words if word.sentence == sentence]
        texts, wanted = [word.text for word in words], phrase.split() or [word.text for word in words]
        for first in range(len(words)):
            if texts[first : first + len(wanted)] == wanted:
                return words[first : first + len(wanted)]
        raise ValueError(f"{self.recording.name} has no passage `{name}`")

    def passages(self, names: Sequence[str]) -> list[Word]:
        return [word for name in names for word in self.passage(name)]


def load_briefs(names: Sequence[str] = ()) -> list[Brief]:
    """Those that are named, or all."""
    data = tomllib.loads(Path(__file__).with_name("briefs.toml").read_text())
    recordings = {name: Recording(name=name, **fields) for name, fields in data["recordings"].items()}
    briefs = {
        name: Brief(name=name, **fields | {"recording": recordings[fields["recording"]]})
        for name, fields in data["briefs"].items()
    }
    for name in names:
        if name not in briefs:
            raise Refusal(f"There is no brief `{name}`.", did_you_mean(name, briefs))
    return [briefs[name] for name in dict.fromkeys(names or briefs)]
