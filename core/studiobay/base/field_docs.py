"""The docstring under each field of a model.

Pydantic can read them as each class is made, but that was a fifth of every command's start, and few commands show one.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise


@cache
def field_docs(model: type) -> dict[str, str]:
    classes = (base for base in reversed(model.__mro__[:-1]) if not base.__module__.startswith("pydantic"))
    return {name: text for base in classes for name, text in _in_module(base.__module__).get(base.__name__, {}).items()}


@cache
def _in_module(module: str) -> dict[str, dict[str, str]]:
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except (KeyError, OSError, TypeError):
        return {}
    return {node.name: _in_class(node) for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}


def _in_class(node: ast.ClassDef) -> dict[str, str]:
    found = {}
    for pair in pairwise(node.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found
