from typing import Annotated

from typer import Option

from studiobay.acts.footprint import kind_in_words, kind_of
from studiobay.base.times import clock
from studiobay_worker.cli import _output as out
from studiobay_worker.cli import _views as views
from studiobay_worker.cli._command import POINT, Project
from studiobay_worker.cli._connect import read


async def show(
    project: Project, at: Annotated[str | None, Option(metavar="POINT", help=f"As it was at {POINT}.")] = None
) -> None:
    """Show a project: its assets, timeline, render, publications and snapshots."""
    from studiobay.messages.operations import SHOW_PROJECT

    view = await read(SHOW_PROJECT, project=project, at=at)
    out.result(view)
    rate = f" at {view.frame_rate:.5g} fps" if view.frame_rate else ""
    out.say(
        f"{view.project}: revision {view.revision}, {clock(view.seconds)}{rate}, digest {view.digest[:12]}", bold=True
    )
    sections: dict[str, list[tuple[str, ...]]] = {
        "Assets": [(asset.name, asset.summary) for asset in view.assets],
        "Timeline": [
            (clock(clip.at), clip.id, f"{clip.asset} {clock(clip.start)}–{clock(clip.end)}") for clip in view.clips
        ],
        "Also": [
            (kind_in_words(cell.key) + cell.key.removeprefix(kind_of(cell.key)), cell.summary) for cell in view.others
        ],
        "Render": [(view.render.path + f" ({view.render.describe()})" * bool(view.render.part),)]
        if view.render
        else [],
        "Publications": [(f"entry {it.entry}", it.title, views.publication(it)) for it in view.publications],
        "Snapshots": [(it.name, f"revision {it.revision}", out.when(it.at)) for it in view.snapshots],
    }
    for heading, rows in sections.items():
        if rows:
            out.say(f"\n{heading}", bold=True)
            out.table(rows, "  ")
