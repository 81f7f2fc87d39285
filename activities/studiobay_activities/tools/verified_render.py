"""The current render for whatever needs its file, made again if that is damaged or missing."""

from typing import Any

from studiobay.acts.tool import Context
from studiobay.base.media import BadMedia
from studiobay.base.problems import Refusal
from studiobay.video.render import Render
from studiobay_activities.media.job import MediaJob
from studiobay_activities.tools.render import RenderArgs, make_render


async def verified_render(job: MediaJob, ctx: Context[Any]) -> Render:
    """Its `media` is whole. It differs from the cell's only if it was made again by another build of ffmpeg."""
    render = ctx.project.find(Render)
    if render is None:
        raise Refusal(f"{ctx.project.name} has no render of its current timeline.", "Use `render` first.")
    try:
        await ctx.media.check(render.media)
    except BadMedia as bad:
        problems = bad.called(f"the render of {ctx.project.name}", "Render it again.").problems
        try:
            if again := await _made_again(job, render, ctx):
                return again
        except Refusal as refusal:
            problems += refusal.problems
        raise Refusal.of(problems) from None
    return render


async def _made_again(job: MediaJob, render: Render, ctx: Context[Any]) -> Render | None:
    # To read a current render is to read all that it shows, so the tool's footprint need not list that too.
    project = ctx.project.unnoted()

    async def made_with(**settings: object) -> Render:
        span = {"start": render.part.start, "end": render.part.end} if render.part else {}
        args = RenderArgs.model_validate({"preset": render.preset, **span, **settings})
        return (await make_render(job, project, args, ctx.progress)).render

    if render.settings:
        given = {"audio", "fit"} | (set() if render.settings.may_copy else {"crf", "speed"})
        return await made_with(**render.settings.model_dump(include=given))
    # The settings can only be guessed, and only the same bytes show that a guess was right.
    for audio in ("aac", "lossless"):
        if (guess := await made_with(audio=audio)).media == render.media:
            return guess
    return None
