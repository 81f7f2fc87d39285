"""Reads plans and templates, from JSON or YAML."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import yaml

from studiobay.base.problems import Refusal, parse
from studiobay.base.spelling import did_you_mean, shortened
from studiobay.plans.plan import MOST_BYTES
from studiobay.video.templates import BUILT_IN_TEMPLATES, EXCERPT_TEMPLATES, Template
from studiobay_worker import bounds
from studiobay_worker.bounds import DEEPEST_DATA, MOST_DIGITS, TooDeep, TooManyDigits

_LARGEST_FILE = 4 * MOST_BYTES
"""Indentation and comments do not count against a plan."""

_BARE_COLOUR = re.compile(r":\s+(#[0-9a-fA-F]{3,8})\s*[,}]")
_SUFFIXES = (".yaml", ".yml", ".json")


class _Loader(yaml.CSafeLoader):
    """Leaves scalars as text for the models to read. YAML's own guesses make `no` false and `010` eight."""

    yaml_implicit_resolvers: ClassVar[dict[str, list[Any]]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, stream: bytes) -> None:
        super().__init__(stream)
        self._merged: set[yaml.MappingNode] = set()

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if node not in self._merged:  # Afterwards it holds both its own keys and those that they override.
            self._merged.add(node)
            bounds.distinct_fields((key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode))
            super().flatten_mapping(node)


def read_plan(file: Path) -> Any:
    raw = bounds.first_bytes(file, _LARGEST_FILE + 1)
    if len(raw) > _LARGEST_FILE:
        raise _too_large(file)
    is_json = file.suffix.lower() == ".json"
    try:
        data = bounds.from_json(file, raw) if is_json else _from_yaml(file, raw)
        if bounds.json_size(data) > MOST_BYTES:
            raise _too_large(file)
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        raise Refusal(f"{file} has bytes that are not text.", "Save it as UTF-8.") from None
    except (ValueError, TypeError, yaml.YAMLError) as error:
        reason = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        message = f"{file} is not valid {'JSON' if is_json else 'YAML'}: {reason.rstrip('.')}."
        raise Refusal(message, _faulty_line(error, raw)) from None
    if not isinstance(data, dict):
        raise Refusal(f"{file} holds no plan.", 'A plan is an object with a list of steps: {"steps": […]}.')
    return data


def template_named(folder: Path, name: str) -> Template:
    """A user's own comes before a built-in one. It is read each time, so no worker needs restarting."""
    files, wanted = _template_files(folder), name.strip().lower()
    built_in = BUILT_IN_TEMPLATES | EXCERPT_TEMPLATES
    if wanted not in files and wanted not in built_in:
        raise Refusal(f"There is no template `{name}`.", did_you_mean(name, {*files, *built_in}))
    return parse(Template, read_plan(files[wanted]) if wanted in files else built_in[wanted])


def episode_templates(folder: Path) -> dict[str, Template]:
    """All that make an episode from recordings, but for any that cannot be read."""
    found = {}
    for name in BUILT_IN_TEMPLATES | _template_files(folder):
        with suppress(Refusal):
            found[name] = template_named(folder, name)
    return {name: template for name, template in found.items() if name not in EXCERPT_TEMPLATES}


def _template_files(folder: Path) -> dict[str, Path]:
    return {file.stem.lower(): file for file in sorted(folder.glob("*")) if file.suffix.lower() in _SUFFIXES}


def _from_yaml(file: Path, raw: bytes) -> Any:
    _measure_yaml(file, raw)
    try:
        data = yaml.load(raw, _Loader)
    except (LookupError, AttributeError):
        raise ValueError("a value is not what its `!!` tag says") from None
    except RecursionError:  # By aliases.
        raise TooDeep(file) from None
    bounds.check_bounds(file, data)
    return data


def _measure_yaml(file: Path, raw: bytes) -> None:
    """Before anything is built, which is the slow part. Aliases let a small file stand for data of any size.

    The size is the least that the data could have as JSON.
    """
    size = 0
    named: dict[str | None, int | None] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(raw, _Loader):
        if isinstance(event, yaml.ScalarEvent):
            if (event.tag or "").endswith((":int", ":float")) and len(event.value) > MOST_DIGITS:
                raise TooManyDigits(file)
            named[event.anchor] = own = len(event.value) + (1 if event.tag else 3)
            size += own
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            named[event.anchor] = None
            size += 2
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            named[anchor] = size - start
        elif isinstance(event, yaml.AliasEvent):
            if (repeated := named.get(event.anchor, 0)) is None:
                raise TooDeep(file)  # It holds itself.
            size += repeated
        if len(opened) > DEEPEST_DATA:
            raise TooDeep(file)
        if size > MOST_BYTES:
            raise _too_large(file)


def _faulty_line(error: Exception, raw: bytes) -> str:
    """Spelt so that a tab or a no-break space shows."""
    mark, lines = getattr(error, "problem_mark", None), raw.decode(json.detect_encoding(raw), "replace").splitlines()
    if mark and (colour := next(filter(None, map(_BARE_COLOUR.search, lines[: mark.line + 1])), None)):
        return f'YAML takes `#` for a comment, so put the colour in quotes: "{colour[1]}".'
    return f"That line is {shortened(lines[mark.line], 80)!r}." if mark and mark.line < len(lines) else ""


def _too_large(file: Path) -> Refusal:
    return Refusal(f"The plan in {file} is larger than {MOST_BYTES // 1024} KB.", "Split it into several runs.")
