"""Printing. With `--json`, standard output gets the result alone; otherwise it gets the words."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import typer
from pydantic_core import to_json

from studiobay.base.problems import Problem


@dataclass
class _Mode:
    json: bool = False
    answered: bool = False


mode = _Mode()


def result(value: Any) -> None:
    if mode.json and not mode.answered:
        mode.answered = True
        sys.stdout.buffer.write(to_json(value, indent=2) + b"\n")
        sys.stdout.flush()


def say(text: str = "", **style: Any) -> None:
    if not mode.json:
        typer.secho(_printable(text), **style)


def aside(text: str, **style: Any) -> None:
    """For the person at the terminal, whatever standard output is for."""
    typer.secho(_printable(text), err=True, **style)


def problems(found: Iterable[Problem]) -> None:
    for problem in found:
        aside(f"✗ {f'{problem.step}: ' if problem.step else ''}{problem.message}", fg="red")
        if problem.hint:
            aside(f"  {problem.hint}")


def table(rows: Iterable[Sequence[str]], indent: str = "") -> None:
    for line in aligned(rows):
        say(indent + line)


def aligned(rows: Iterable[Sequence[str]]) -> list[str]:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _printable(text: str) -> str:
    """A title or a file's name must not be able to drive the terminal."""
    return "".join("\ufffd" if _is_control(char) else char for char in text)


def _is_control(char: str) -> bool:
    return (char < " " and char not in "\n\t") or "\x7f" <= char <= "\x9f" or "\ud800" <= char <= "\udfff"
