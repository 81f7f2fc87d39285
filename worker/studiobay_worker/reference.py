"""Models as tables of fields, for the reference pages and for `call --help`."""

import json
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from studiobay.base.model import Json
from studiobay_worker.schema import name_of, resolved, schemas_of

_WORDS = {"string": "text", "boolean": "true or false", "object": "object"}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
Row = Sequence[str]


class Tables:
    """Models as tables. A model that a field mentions becomes a link, and gets its table in `the_rest`.

    Without `linking`, its fields follow that field, as `style.colour` or `items[].text`.
    """

    def __init__(self, models: Iterable[type[BaseModel]], *, linking: bool = True) -> None:
        self._refs, self._defs = schemas_of(models)
        self._linking = linking
        self._linked: list[str] = []

    def rows(self, model: type[BaseModel]) -> list[Row]:
        return self._rows(resolved(self._refs[model], self._defs), "", {name_of(self._refs[model])})

    def of(self, model: type[BaseModel]) -> str:
        return self._fields(resolved(self._refs[model], self._defs))

    def of_result(self, model: type[BaseModel]) -> str:
        shown = [(name, kind, meaning) for name, kind, _, meaning in self.rows(model) if name != "`warnings`"]
        return table(("Result", "Type", "Meaning"), shown)

    def link(self, model: type[BaseModel]) -> str:
        return self._type(self._refs[model])

    def the_rest(self, heading: str = "Types") -> Iterator[str]:
        sections = {}
        for name in self._linked:  # It grows meanwhile.
            sections[name] = (self._defs[name].get("description", ""), self._fields(self._defs[name]))
        yield f"## {heading}" if sections else ""
        for name in sorted(sections):
            yield from (f"### {name}", *sections[name])

    def _fields(self, schema: Json) -> str:
        return table(("Field", "Type", "Default", "Meaning"), self._rows(schema, "", set()))

    def _rows(self, schema: Json, prefix: str, listed: set[str]) -> list[Row]:
        rows: list[Row] = []
        for name, field in schema.get("properties", {}).items():
            required = name in schema.get("required", ())
            kind = self._type(field) + " or null" * (required and {"type": "null"} in field.get("anyOf", ()))
            rows.append((f"`{prefix}{name}`", kind, _default(field, required), field.get("description", "")))
            for path, inner in () if self._linking else self._unlisted(field, prefix + name, listed):
                rows += self._rows(inner, f"{path}.", listed)
        return rows

    def _unlisted(self, schema: Json, path: str, listed: set[str]) -> Iterator[tuple[str, Json]]:
        """The models in a field. Each is given once, since one may hold itself."""
        if "$ref" in schema and name_of(schema) not in listed:
            listed.add(name_of(schema))
            inner = resolved(schema, self._defs)
            yield from [(path, inner)] if "properties" in inner else self._unlisted(inner, path, listed)
        for choice in schema.get("anyOf") or schema.get("oneOf") or ():
            yield from self._unlisted(choice, path, listed)
        for keyword, part in ("items", "[]"), ("additionalProperties", ".NAME"):
            if isinstance(schema.get(keyword), dict):
                yield from self._unlisted(schema[keyword], path + part, listed)

    def _type(self, schema: Json, around: tuple[str, ...] = ()) -> str:
        """`around` are the named types that are being spelt out, one of which may hold itself."""
        if "$ref" in schema:
            name = name_of(schema)
            if "properties" not in self._defs[name]:
                return "the same" if name in around else self._type(self._defs[name], (*around, name))
            if not self._linking:
                return "{" + ", ".join(self._defs[name]["properties"]) + "}"
            self._linked += [name] * (name not in self._linked)
            return f"[{name}](#{name.lower()})"
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return " or ".join(dict.fromkeys(self._type(it, around) for it in choices if it.get("type") != "null"))
        if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
            return ", ".join(f"`{value}`" for value in values)
        if "prefixItems" in schema:
            return f"a list of {len(schema['prefixItems'])}"
        if "items" in schema:
            return f"list of {self._type(schema['items'], around)}"
        if isinstance(schema.get("additionalProperties"), dict):
            return f"{self._type(schema['additionalProperties'], around)} by name"
        if schema.get("format") == "date-time":
            return "date and time"
        kind: str = schema.get("type", "any")
        bounds = (f"{sign} {schema[key]:.12g}" for key, sign in _BOUNDS.items() if key in schema)
        return " ".join([_WORDS.get(kind, kind), ", ".join(bounds)]).strip()


def _default(field: Json, required: bool) -> str:
    default = field.get("default")
    return (
        "required" if required else "" if default in (None, "", []) or isinstance(default, dict) else as_code(default)
    )


def as_code(value: object) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def table(heads: Row, rows: Iterable[Row]) -> str:
    lines = [
        "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) + " |" for row in (heads, *rows)
    ]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]]) if len(lines) > 1 else ""
