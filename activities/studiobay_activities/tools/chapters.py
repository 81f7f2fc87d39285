"""Marking chapters."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints, model_validator

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Model, Name
from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted, did_you_mean, shortened
from studiobay.base.times import Seconds, clock
from studiobay.video.bookends import bookend_clips
from studiobay.video.chapters import LONGEST_TITLE, MOST_CHAPTERS, Chapters, episode_chapters, marks_at
from studiobay.video.clips import Clip
from studiobay.video.layout import Placed
from studiobay.video.resolver import Resolver
from studiobay.video.timeline import Timeline
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.results import ToolResult

_MOST_LISTED = 20
_AS_IN_A_DESCRIPTION = re.compile(r"\s*(?P<at>\d[\d:.]*)\s+(?:[-–—]\s+)?(?P<title>.+)", re.DOTALL)


class ChapterArgs(Input):
    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TITLE)]
    """The chapter's name."""
    at: Seconds | None = None
    """Where it starts, as a time in the episode as it is now."""
    clip: Name | None = None
    """The clip that it starts with, instead of `at`."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_line(cls, data: Any) -> Any:
        line = _AS_IN_A_DESCRIPTION.fullmatch(data) if isinstance(data, str) else None
        return line.groupdict() if line else data

    @model_validator(mode="after")
    def _placed_once(self) -> Self:
        if (self.at is None) == (self.clip is None):
            raise ValueError("A chapter has either `at` or `clip`")
        return self


class ChaptersArgs(Input):
    chapters: Annotated[tuple[ChapterArgs, ...], Field(max_length=MOST_CHAPTERS)] | None = None
    """All of the chapters, each an object or a line such as `1:30 Halves`. An empty list removes them. By default one
    for each title card, or else each recording; an intro and an outro get none."""


class ChapterStart(Model):
    start: float
    """In seconds of the episode."""
    title: str


class ChaptersResult(ToolResult):
    chapters: tuple[ChapterStart, ...]
    """The first 20 of them."""


class SetChapters(BuiltInTool[ChaptersArgs]):
    """Divide the episode into named chapters, which `publish` lists. They stay with their footage through later cuts.

    YouTube shows them only if there are three or more, the first at 0:00 and each at least ten seconds long.
    """

    name = "chapters"
    effect = Effect.EDIT
    Args = ChaptersArgs
    Result = ChaptersResult

    def footprint(self, args: ChaptersArgs) -> Footprint:
        needs = tuple(Clip.key(chapter.clip) for chapter in args.chapters or () if chapter.clip)
        return Footprint(needs=needs, reads=(Clip.key("*"),), writes=(Chapters.key(),))

    def describe(self, args: ChaptersArgs) -> str:
        if args.chapters is None:
            return "mark the chapters"
        return f"mark {counted(len(args.chapters), 'chapter')}" if args.chapters else "remove the chapters"

    async def run(self, args: ChaptersArgs, ctx: Context) -> Done:
        project = ctx.project
        if args.chapters == ():
            project.remove(Chapters)
            return Done("removed the chapters", ChaptersResult(chapters=()))
        if not (layout := Timeline(project).layout()):
            raise Refusal(f"{project.name} has nothing on its timeline.", "Assemble it before marking chapters.")
        bookends = bookend_clips(project)
        body = [placed for placed in layout if placed.id not in bookends] or layout
        wanted = args.chapters or list(_by_footage(body))[:MOST_CHAPTERS]
        project.put(Chapters(marks=marks_at(Resolver(layout), _titles(wanted, layout, project), body[0].starts)))
        chapters = episode_chapters(project)
        listed = shortened(", ".join(f"{clock(chapter.start)} {chapter.title}" for chapter in chapters), 200)
        rows = [ChapterStart(start=round(float(chapter.start), 2), title=chapter.title) for chapter in chapters]
        return Done(
            f"marked {counted(len(chapters), 'chapter')}: {listed}", ChaptersResult(chapters=rows[:_MOST_LISTED])
        )


def _by_footage(layout: Sequence[Placed]) -> Iterator[ChapterArgs]:
    has_cards, seen = any(placed.clip.text.strip() for placed in layout), set()
    for placed in layout:
        title = (placed.clip.text.strip() or placed.clip.asset).strip() or placed.id
        if placed is layout[0] or (placed.clip.text.strip() if has_cards else title not in seen):
            yield ChapterArgs(title=shortened(title, LONGEST_TITLE), clip=placed.id)
        seen.add(title)


def _titles(wanted: Sequence[ChapterArgs], layout: Sequence[Placed], project: Project) -> dict[Fraction, str]:
    """By their times in the episode."""
    starts, titles = {placed.id: placed.starts for placed in layout}, {}
    for chapter in wanted:
        title, at = " ".join(chapter.title.split()), starts.get(chapter.clip or "", chapter.at)
        if at is None:
            raise Refusal(f"{project.name} has no clip `{chapter.clip}`.", did_you_mean(chapter.clip or "", starts))
        if at >= layout[-1].ends:
            length = clock(layout[-1].ends)
            raise Refusal(f"“{title}” starts at {clock(at)}, but the episode is {length} long.", "Start it earlier.")
        if at in titles:
            raise Refusal(f"Two chapters start at {clock(at)}.", f"Give “{title}” another time.")
        titles[at] = title
    return titles
