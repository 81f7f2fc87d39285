"""What a project has to deliver."""

from studiobay.problems import Refusal
from studiobay.timeline import Render
from studiobay.tool import Context


async def finished_render(ctx: Context) -> Render:
    render = ctx.project.current_render()
    if render is None:
        raise Refusal(f"{ctx.project.name} has no render of its current timeline.", "Add a `render` step first.")
    if not await ctx.media.has(render.media):
        raise Refusal(f"The render of {ctx.project.name} is no longer in the media store.", "Render it again.")
    return render
