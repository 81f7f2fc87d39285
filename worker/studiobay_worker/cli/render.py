from typing import Annotated

from typer import Option

from studiobay_worker.cli import _output as out
from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import Project, who
from studiobay_worker.cli._connect import connected, settings
from studiobay_worker.cli.call import called


async def render(
    project: Project,
    preset: Annotated[str | None, Option(metavar="NAME", help="Such as draft, 720p, 1080p or vertical.")] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="Make only a part, from this time.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Make only a part, up to this time.")] = None,
    session: Annotated[str | None, Option(metavar="ID", help="Later calls with this id use this very render.")] = None,
) -> bool:
    """Render a project as it is now. It is no edit, and edits go on meanwhile."""
    given = {name: value for name, value in {"preset": preset, "start": start, "end": end}.items() if value is not None}
    async with connected(settings()) as studio:
        async with studio.session(project, actor=who(None), id=session) as calls:
            reply = await called(calls, "render", given)
        succeeded = views.call_reply(reply, with_result=False)
        if reply.state == "done" and not out.mode.json:
            made = (await studio.show(project, at=str(reply.revision), run=calls.id)).render
            out.table([("Watch", made.path)] if made else [], "  ")
            if (now := await studio.show(project)).revision != reply.revision and not now.render:
                out.aside(f"It shows revision {reply.revision}, and the cut has changed since: render again for that.")
    return succeeded
