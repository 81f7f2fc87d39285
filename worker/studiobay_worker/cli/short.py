from typing import Annotated

from typer import BadParameter, Option

from studiobay.base.spelling import LONGEST_STEM
from studiobay_worker.cli._command import By, Project
from studiobay_worker.cli._decider import Key
from studiobay_worker.cli._inputs import RunInputs
from studiobay_worker.cli.run import Yes, refused_as_a_run, start_and_follow


async def short(
    project: Project,
    text: Annotated[str | None, Option(metavar="WORDS", help="The passage, or its first words.")] = None,
    through: Annotated[str | None, Option(metavar="WORDS", help="With --text: its last words.")] = None,
    occurrence: Annotated[str | None, Option(metavar="N", help="With --text: first, last or a number.")] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="Or where it starts in the episode.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="And where it ends.")] = None,
    name: Annotated[str | None, Option(help="The short's own project. By default PROJECT-short, made unique.")] = None,
    captions: Annotated[bool, Option(help="Burn in captions that light up word by word.")] = True,
    to: Annotated[str | None, Option(metavar="FILE", help="Also export it, inside `export_roots`.")] = None,
    channel: Annotated[str | None, Option(metavar="NAME", help="Also ask to publish it there.")] = None,
    title: Annotated[str | None, Option(help="With --channel: its title.")] = None,
    id: Annotated[str | None, Option(metavar="RUN", help="The run's id. A known run is attached to.")] = None,
    yes: Yes = False,
    by: By = None,
    key: Key = None,
) -> bool:
    """Make a vertical short with captions from a passage of an episode. It is a fork: the episode stays as it is."""
    from studiobay.video.templates import SHORT_OF_RANGE, SHORT_OF_TEXT

    by_text = {"text": text, "through": through, "occurrence": occurrence}
    by_time = {"start": start or "0", "end": end}
    if (text is None) == (end is None) or (text is not None and start is not None):
        raise BadParameter("give the passage by its words (--text, --through), or by its times (--start, --end).")
    if text is None and (through or occurrence):
        raise BadParameter("--through and --occurrence go with --text.")
    if title and not channel:
        raise BadParameter("--title is for a publication: give --channel too.")
    given = {**(by_time if text is None else by_text), "to": to, "channel": channel, "title": title}
    fields = {
        "project": name or f"{project[: LONGEST_STEM - len('-short')]}-short",
        "new_project": not name,
        "fork_of": project,
        "template": SHORT_OF_RANGE if text is None else SHORT_OF_TEXT,
        "parameters": {"captions": captions} | {option: value for option, value in given.items() if value is not None},
        "on_reject": "keep",  # So that it can be mended.
    }
    with refused_as_a_run(id, name):
        return await start_and_follow(RunInputs([]), fields, id=id, yes=yes, by=by, key=key)
