"""Starting a project over."""

from studiobay.acts.footprint import EVERYTHING, Footprint
from studiobay.acts.rules import CLEAR_PROJECT
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.spelling import counted
from studiobay.base.times import clock
from studiobay.video.regions import Blur
from studiobay.video.timeline import Timeline
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.clips import NoArgs
from studiobay_activities.tools.results import ToolResult


class ClearResult(ToolResult):
    removed: float
    """The length in seconds of the episode that was cleared."""


class ClearProject(BuiltInTool[NoArgs]):
    """Take everything out of the project: its timeline, assets and settings. What is published stays live.

    Blurs stay, for a recording that is brought in again. It is the first step of a run with `existing: replace`. No
    agent is given it.
    """

    name = CLEAR_PROJECT
    effect = Effect.EDIT
    Args = NoArgs
    Result = ClearResult

    def footprint(self, args: NoArgs) -> Footprint:
        return Footprint(writes=(EVERYTHING,))

    def describe(self, args: NoArgs) -> str:
        return "clear the project"

    def foresee(self, args: NoArgs, forecast: Forecast) -> NoArgs:
        forecast.start_over()
        return args

    async def run(self, args: NoArgs, ctx: Context) -> Done:
        seconds, blurs = Timeline(ctx.project).seconds, ctx.project.all(Blur)
        for key in list(ctx.project.cells):
            ctx.project.write(key, None)
        for id, blur in blurs.items():
            ctx.project.put(blur.but(asset=""), id)  # Another file may take that name.
        kept = f", but kept {counted(len(blurs), 'blur')} for the same footage" * bool(blurs)
        summary = f"cleared the project, and its episode of {clock(seconds)}{kept}"
        return Done(summary, ClearResult(removed=round(float(seconds), 3)))
