"""What every command shares: `--json`, an event loop, and errors without tracebacks."""

import asyncio
import functools
import getpass
import inspect
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

import typer

from studiobay.base.problems import Reply
from studiobay_worker.cli import _output as out
from studiobay_worker.cli._tools import complete_project
from studiobay_worker.faults import as_refusal

Project = Annotated[
    str,
    typer.Argument(metavar="PROJECT", help="The project's name.", show_default=False, autocompletion=complete_project),
]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="The run's id.", show_default=False)]
By = Annotated[str | None, typer.Option(help="Your name, for the record. By default, your login name.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")]

POINT = "a snapshot's name, a revision, or a date such as 2031-03-01T09:00 (UTC unless it has an offset)"

_AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value, and nothing else.")]
_INTERRUPTED = 130


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"studiobay {version('studiobay')}")
        raise typer.Exit


def common_options(
    as_json: _AsJson = False,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Video production that can be undone, and that publishes nothing without a recorded yes."""
    out.mode.json = as_json


def who(by: str | None) -> str:
    try:
        return by or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"  # A container's user may have no name.


def command(function: Callable[..., Coroutine[Any, Any, bool | None]]) -> Callable[..., None]:
    """A command returns False if what was asked did not happen."""

    @functools.wraps(function)
    def run(*, as_json: bool, **arguments: Any) -> None:
        out.mode.json |= as_json
        try:
            succeeded = asyncio.run(function(**arguments)) is not False
        except KeyboardInterrupt:
            raise typer.Exit(_INTERRUPTED) from None
        except Exception as error:
            problems = as_refusal(error).problems
            out.result(Reply(state="refused", problems=tuple(problems)))
            out.problems(problems)
            succeeded = False
        raise typer.Exit(0 if succeeded else 1)

    signature = inspect.signature(function)
    flag = inspect.Parameter("as_json", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=_AsJson)
    run.__signature__ = signature.replace(parameters=[*signature.parameters.values(), flag])  # type: ignore[attr-defined]
    run.__annotations__ = {**function.__annotations__, "as_json": _AsJson}
    return run
