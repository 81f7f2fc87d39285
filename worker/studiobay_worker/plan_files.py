"""Reads plans and templates, from JSON or YAML."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

import yaml

from studiobay.base.problems import Refusal, parse
from studiobay.base.spelling import did_you_mean
from studiobay.plans.plan import MOST_BYTES
from studiobay.video.templates import BUILT_IN_TEMPLATES, Template

_LARGEST_FILE = 4 * MOST_BYTES
"""Indentation and comments do not count against a plan."""

_DEEPEST_DATA = 60
_SUFFIXES = (".yaml", ".yml", ".json")


class _Loader(yaml.SafeLoader):
    """Leaves scalars as text for the models to read. YAML's own guesses make `no` false and `010` eight."""

    yaml_implicit_resolvers: ClassVar[dict[str, list[Any]]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        _fields((key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        return node


def read_plan(file: Path) -> Any:
    try:
        with file.open("rb") as content:
            raw = content.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise Refusal(f"{file} cannot be read: {error.strerror}.", "Check its name.") from None
    if len(raw) > _LARGEST_FILE:
        raise _too_large(file)
    is_json = file.suffix.lower() == ".json"
    try:
        data = json.loads(raw, object_pairs_hook=_fields) if is_json else yaml.load(raw, _Loader)
        _check_bounds(file, data)
        json.dumps(data, allow_nan=False, ensure_ascii=False).encode()
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        raise Refusal(f"{file} has bytes that are not text.", "Save it as UTF-8.") from None
    except (ValueError, TypeError, yaml.YAMLError) as error:
        reason = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise Refusal(f"{file} is not valid {'JSON' if is_json else 'YAML'}: {reason.rstrip('.')}.") from None
    except RecursionError:
        raise _too_deep(file) from None
    if not isinstance(data, dict):
        raise Refusal(f"{file} holds no plan.", 'A plan is an object with a list of steps: {"steps": […]}.')
    return data


def template_named(folder: Path, name: str) -> Template:
    """A user's own comes before a built-in one. It is read each time, so no worker needs restarting."""
    files = {file.stem.lower(): file for file in sorted(folder.glob("*")) if file.suffix.lower() in _SUFFIXES}
    wanted = name.strip().lower()
    if wanted not in files and wanted not in BUILT_IN_TEMPLATES:
        raise Refusal(f"There is no template `{name}`.", did_you_mean(name, {*files, *BUILT_IN_TEMPLATES}))
    return parse(Template, read_plan(files[wanted]) if wanted in files else BUILT_IN_TEMPLATES[wanted])


def _fields(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Both parsers would silently keep the last of two equal keys."""
    fields = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"`{name}` is given twice in one place.")
        fields[name] = value
    return fields


def _check_bounds(file: Path, data: Any) -> None:
    """YAML's aliases let a small file stand for data of any size."""
    pending, size = [(data, 0)], 0
    while pending:
        value, depth = pending.pop()
        inner = [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ()
        size += len(value) if isinstance(value, str) else len(inner)
        if depth > _DEEPEST_DATA:
            raise _too_deep(file)
        if size > MOST_BYTES:
            raise _too_large(file)
        pending += ((item, depth + 1) for item in inner)


def _too_large(file: Path) -> Refusal:
    return Refusal(f"The plan in {file} is larger than {MOST_BYTES // 1024} KB.", "Split it into several runs.")


def _too_deep(file: Path) -> Refusal:
    return Refusal(f"The plan in {file} nests too deep.", "Flatten it.")
