"""The style of the settings, of which each new episode takes a copy."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import A, Context, Done, Estimate, Forecast, Tool
from studiobay.base.problems import Problem, Refusal
from studiobay.video.clips import Clip
from studiobay.video.style import Style
from studiobay.video.timeline import TimelineForecast
from studiobay_activities.media.lettering.look import adjustments
from studiobay_activities.media.lettering.settings import StyleSettings
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.style_files import StyleFiles, logo_asset

FIRST_PLACERS = ("assemble", "place_clip", "add_title_card", "import_cut")
"""The tools that can put a clip on an empty timeline."""


@dataclass(frozen=True)
class ShowStyle:
    asked: StyleSettings
    files: StyleFiles

    @classmethod
    def of(cls, table: StyleSettings, files: StyleFiles) -> Self:
        paths = table.model_dump(include={"font", "bold_font", "logo"}, exclude_none=True)
        if logo_asset(table):  # No project's asset can serve them all.
            paths["logo"] = f"./{table.logo}"
        whole = {name: os.path.expanduser(path) for name, path in paths.items()}  # noqa: PTH111 (it does not raise)
        return cls(table.model_copy(update=whole), files)

    def check(self) -> None:
        with _blaming_the_settings():
            self.files.check(self.asked)

    async def copy(self, ctx: Context) -> Style:
        with _blaming_the_settings():
            return await self.files.applied(self.asked, Style(), ctx.project, ctx.media)


class WithShowStyle(BuiltInTool[A]):
    """A tool that places clips, and gives the show's style to a project whose first they are.

    Both are one act, however it was called. An episode that was begun before the settings had a style stays as it is.
    """

    def __init__(self, tool: Tool[A, Any], show: ShowStyle) -> None:
        self._tool, self._show = tool, show
        vars(self).update({name: getattr(tool, name) for name in Tool.__annotations__})

    @property
    def description(self) -> str:
        return self._tool.description

    def footprint(self, args: A) -> Footprint:
        footprint = self._tool.footprint(args)
        return footprint.model_copy(update={"writes": (*footprint.writes, Style.key())})

    def describe(self, args: A) -> str:
        return self._tool.describe(args)

    def estimate(self, args: A, forecast: Forecast) -> Estimate:
        return self._tool.estimate(args, forecast)

    def foresee(self, args: A, forecast: Forecast) -> A:
        is_first = is_unbegun(forecast.project) and not forecast.part(TimelineForecast).seconds
        args = self._tool.foresee(args, forecast)
        if is_first:
            self._show.check()
        return args

    async def run(self, args: A, ctx: Context) -> Done:
        is_first = is_unbegun(ctx.project)
        done = await self._tool.run(args, ctx)
        if not is_first or (style := await self._show.copy(ctx)) == Style():
            return done
        ctx.project.put(style)
        warnings = [*done.warnings, *adjustments(style)]
        return replace(done, summary=f"{done.summary}, in the show's style", warnings=warnings)


def is_unbegun(project: Project) -> bool:
    return project.peek(Style) is None and not project.peek_order(Clip)


@contextmanager
def _blaming_the_settings() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        problems = [Problem(message=f"[style] in the settings: {it.message}", hint=it.hint) for it in refusal.problems]
        raise Refusal.of(problems) from None
