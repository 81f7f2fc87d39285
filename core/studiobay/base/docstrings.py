"""The docstrings under a class's fields.

pydantic's `use_attribute_docstrings` searches every loaded module, tokenizes, and parses twice, for each class. That
takes a fifth of a command's start.
"""

import ast
import inspect
import linecache
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise


def field_docstrings(cls: type) -> dict[str, str]:
    """Of a class whose statement is running now. There are none if it has no source."""
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals.get("__name__") == cls.__module__:
            linecache.checkcache(file := frame.f_code.co_filename)
            definition = _class_opening(linecache.getlines(file, frame.f_globals)[frame.f_lineno - 1 :])
            if definition and definition.name == cls.__name__:
                return dict(_docstrings(definition))
        frame = frame.f_back
    return {}


def _class_opening(lines: Sequence[str]) -> ast.ClassDef | None:
    """It ends before the first line that is no deeper than it, and is not inside a string or brackets."""
    if not lines or not (opening := lines[0].lstrip()).startswith(("class ", "@")):
        return None
    indent = len(lines[0]) - len(opening)
    for end, line in enumerate([*lines[1:], "pass"], 1):
        if line[: indent + 1].strip()[:1] not in ("", "#"):
            with suppress(SyntaxError):
                tree = ast.parse("if True:\n" * bool(indent) + "".join(lines[:end]))
                return next((node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)), None)
    return None


def _docstrings(definition: ast.ClassDef) -> Iterator[tuple[str, str]]:
    for statements in pairwise(definition.body):
        match statements:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                yield name, inspect.cleandoc(text)
