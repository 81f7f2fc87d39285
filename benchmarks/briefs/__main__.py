"""Scores a model, a baseline or an outside agent on the briefs. See docs/scores.md."""

import argparse
import asyncio
import os
import shlex
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.briefs import editors
from benchmarks.briefs.brief import Brief, load_briefs
from benchmarks.briefs.checks import faults, questions_in
from benchmarks.briefs.editors import Attempt, Editor
from benchmarks.briefs.projects import opened
from benchmarks.briefs.recordings import require_speech
from studiobay.base.problems import Refusal
from studiobay.base.spelling import one_line
from studiobay_worker.cli._serving import until_stopped
from studiobay_worker.settings import Settings, load_settings

_ROW = "{:<16} {:<6} {:<19} {:>8} {:>9} {:>7} {:>8} {:>7}  {}"


async def run(briefs: Sequence[Brief], options: argparse.Namespace) -> None:
    editor: Editor
    if options.baseline:
        random = partial(editors.at_random, seed=options.seed)
        baselines = {"nothing": editors.nothing, "random": random, "solution": editors.solution}
        editor, models = baselines[options.baseline], {}
    else:
        editor, models = partial(editors.agents, max_requests=options.max_requests), _models(options.settings)
    require_speech()
    with tempfile.TemporaryDirectory() as scratch:
        settings = _own_settings(_new_home(options.keep or Path(scratch))).model_copy(update=models)
        async with opened(settings) as projects:
            await projects.prepare(briefs)
            print(_ROW.format("brief", "result", "state", "requests", "input", "output", "cost", "seconds", "why"))
            attempts, passes, first = [], 0, time.monotonic()
            for brief in briefs:
                began = time.monotonic()
                attempts.append(attempt := await editor(projects, brief))
                found = faults(brief, await projects.result(brief, attempt.questions, attempt.spent_usd))
                passes += not found
                why = "; ".join(filter(None, [*found, attempt.problem]))
                _print_row(brief.name, "FAIL" if found else "pass", attempt.state, [attempt], began, why)
            _print_row("total", f"{passes}/{len(briefs)}", "", attempts, first, "")


async def prepare(briefs: Sequence[Brief], options: argparse.Namespace) -> None:
    require_speech()
    home = _new_home(options.home)
    async with opened(_own_settings(home), shared=True) as projects:
        await projects.prepare(briefs)
        (home / "said").mkdir()
        for brief in briefs:
            budget = ["--budget", str(brief.budget_usd)] if brief.budget_usd else []
            command = shlex.join(["studiobay", "mcp", "--project", brief.name, *budget])
            print(f"{brief.name}\n  {brief.words}\n  STUDIOBAY_HOME={shlex.quote(str(home))} {command}\n")
        print(f"Put each agent's last words in {home}/said/BRIEF.txt.")
        print("Ready. The agents share this server until Ctrl-C stops it.", flush=True)
        await until_stopped()


async def score(briefs: Sequence[Brief], options: argparse.Namespace) -> None:
    if not (said := options.home / "said").is_dir():
        raise Refusal(f"{options.home} has no prepared briefs.", "Name the home that `prepare` made.")
    async with opened(_own_settings(options.home)) as projects:
        prepared, passes = await projects.client.projects(), 0
        briefs = [brief for brief in briefs if options.briefs or brief.name in prepared]
        for brief in briefs:
            file = said / f"{brief.name}.txt"
            questions = questions_in(file.read_text(errors="replace")) if file.exists() else ()
            result = await projects.result(brief, questions)
            passes += not (found := faults(brief, result))
            verdict = "FAIL" if found else "pass"
            print(f"{brief.name:<16} {verdict} {result.edits:>3} edits  {one_line('; '.join(found))}")
        print(f"{'total':<16} {passes}/{len(briefs)}")


def _models(file: Path | None) -> dict[str, object]:
    """All that is taken from the user's settings. It stays in memory, so a home that is kept holds no key."""
    if file is None:
        settings = load_settings()
    elif not file.is_file():
        raise Refusal(f"{file} is not a file.", "Name a studiobay.toml.")
    else:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "studiobay.toml").write_bytes(file.read_bytes())
            settings = load_settings(Path(folder))
    if settings.model is None:
        raise Refusal(
            f"{file or settings.home / 'studiobay.toml'} names no model.",
            "Add a `[model]` table, give another file with --settings, or choose a --baseline.",
        )
    return {"model": settings.model, "search": settings.search, "speech": settings.speech}


def _own_settings(home: Path) -> Settings:
    """Without the variables that could lead to the user's own store, channels or server."""
    for name in [name for name in os.environ if name.upper().startswith(("STUDIOBAY_", "TEMPORAL_"))]:
        del os.environ[name]
    return load_settings(home)


def _new_home(folder: Path) -> Path:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{folder} is not an empty folder.", "Name a new one.")
    return folder.absolute()


def _print_row(name: str, result: str, state: str, attempts: Sequence[Attempt], began: float, why: str) -> None:
    counts = [f"{sum(getattr(it, key) for it in attempts):,}" for key in ("requests", "input_tokens", "output_tokens")]
    cost, seconds = f"${sum(it.spent_usd for it in attempts):.4f}", f"{time.monotonic() - began:.0f}"
    print(_ROW.format(name, result, state, *counts, cost, seconds, one_line(why)).rstrip(), flush=True)


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.briefs", description=__doc__)
    commands = parser.add_subparsers()
    helps = {
        run: "score the built-in agents or a baseline (the default)",
        prepare: "make the projects for outside agents, and serve them",
        score: "check what outside agents made of them",
    }
    for command, text in helps.items():
        one = commands.add_parser(command.__name__, help=text, description=text)
        one.set_defaults(command=command)
        if command is run:
            one.add_argument("--settings", type=Path, metavar="FILE", help="take [model] from this file")
            one.add_argument("--max-requests", type=int, default=30, metavar="N", help="for each brief (default: 30)")
            one.add_argument("--keep", type=Path, metavar="HOME", help="work in this new folder, and keep it")
            one.add_argument("--baseline", choices=("nothing", "random", "solution"), help="in place of a model")
            one.add_argument("--seed", type=int, default=0, help="of the random baseline")
        else:
            one.add_argument("home", type=Path)
        one.add_argument("briefs", nargs="*", default=[], metavar="BRIEF", help="by default, all")
    is_named = arguments and arguments[0] in (*commands.choices, "-h", "--help")
    return parser.parse_args(arguments if is_named else ["run", *arguments])


def main() -> None:
    options = _options(sys.argv[1:])
    try:
        asyncio.run(options.command(load_briefs(options.briefs), options))
    except Refusal as refusal:
        sys.exit("\n".join(f"{problem.message} {problem.hint or ''}".strip() for problem in refusal.problems))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
