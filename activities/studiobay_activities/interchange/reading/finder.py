"""Which of the project's assets a timeline means by each of its files. No path in a timeline is ever opened."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import PurePosixPath
from urllib.parse import unquote

from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import did_you_mean, listed, one_line, shortened
from studiobay_activities.interchange.cut import Source

_MOST_MISSING = 20


class Finder:
    def __init__(self, sources: Mapping[str, Source], chosen: Mapping[str, str], in_use: Container[str]) -> None:
        """`chosen` gives an asset for a name in the timeline, or for the end of a path."""
        for name in set(chosen.values()) - sources.keys():
            raise Refusal(f"`{name}` is not one of the project's recordings or stills.", did_you_mean(name, sources))
        self._chosen = {_parts(name): sources[asset] for name, asset in chosen.items()}
        self._chosen_lengths = sorted(set(map(len, self._chosen)), reverse=True)
        self._by_name: defaultdict[str, list[Source]] = defaultdict(list)
        self._by_stem: defaultdict[str, list[Source]] = defaultdict(list)
        for source in sorted(sources.values(), key=lambda source: source.name not in in_use):
            media, own = source.asset.media, source.original.path
            # Of an asset from before files' names were kept, its own name is the best guess.
            for name in {media.filename, source.file_name if own else source.name + media.suffix}:
                self._by_name[_folded(name)].append(source)
            for stem in {source.name, PurePosixPath(source.file_name).stem}:
                self._by_stem[_folded(stem)].append(source)
        self._found: dict[tuple[str | None, ...], list[Source]] = {}
        self._problems: dict[str, Problem] = {}
        self._taken_for: defaultdict[tuple[Source, str], dict[tuple[str, ...], str]] = defaultdict(dict)
        """The paths of one name that each source was found by."""

    def candidates(self, *names: str | None) -> list[Source]:
        """By the first of those paths, links or names that any asset has."""
        if names not in self._found:
            self._found[names] = self._search([parts for name in names if name and (parts := _parts(name))])
        return self._found[names]

    def find(self, *names: str | None, fits: Callable[[Source], bool] = lambda _: True) -> Source | None:
        """Unless there is just one, `check` will refuse."""
        if (found := self.candidates(*names))[1:]:
            found = list(filter(fits, found)) or found
        first = next((name for name in names if name and _parts(name)), "a clip with no name")
        path, parts = shortened(one_line(_path(first)), 300), _parts(first)
        if len(found) == 1:
            if parts[1:] and not self._chosen_for(parts):
                self._taken_for[found[0], parts[-1]][parts] = path
            return found[0]
        name = re.split(r"[/\\]", path)[-1]
        if found:
            message = f"{path} could be {listed([f'`{source.name}`' for source in found], 'or')}."
            problem = Problem(message=message, hint=f'Say which, as in `assets: {{"{path}": "{found[0].name}"}}`.')
        else:
            hint = f'Ingest it, or name the asset that stands for it, as in `assets: {{"{name}": "ASSET"}}`.'
            problem = Problem(message=f"The timeline uses {path}, which is not in the project.", hint=hint)
        self._problems[path] = problem
        if len(self._problems) >= _MOST_MISSING:
            self.check()
        return None

    def check(self) -> None:
        if problems := [*self._problems.values(), *self._namesakes()][:_MOST_MISSING]:
            raise Refusal.of(problems)

    def _namesakes(self) -> Iterator[Problem]:
        """Every card of a camera has a C0001.mp4, and one asset cannot be them all."""
        for (source, _), paths in self._taken_for.items():
            own = _parts(source.original.path)
            nearest, *others = sorted(paths, key=lambda parts: -_shared_end(parts, own))
            for path in map(paths.get, others):
                yield Problem(
                    message=f"The timeline uses both {paths[nearest]} and {path}, and the project has one such file.",
                    hint=f'Ingest the other, or if they are the same, say `assets: {{"{path}": "{source.name}"}}`.',
                )

    def _chosen_for(self, parts: tuple[str, ...]) -> Source | None:
        ends = (parts[-length:] for length in self._chosen_lengths)
        return next((self._chosen[end] for end in ends if end in self._chosen), None)

    def _search(self, paths: list[tuple[str, ...]]) -> list[Source]:
        for parts in paths:
            if chosen := self._chosen_for(parts):
                return [chosen]
        # A clip can be given any name, so it does not stand in for a path that says otherwise.
        for parts in [parts for parts in paths if parts[1:]][:1] or paths:
            if found := self._by_name.get(parts[-1]) or self._by_stem.get(parts[-1]):
                shared = {it: _shared_end(parts, _parts(it.original.path)) for it in found}
                nearest = [source for source in found if shared[source] == max(shared.values())]
                return list({source.asset.media.sha256: source for source in reversed(nearest)}.values())[::-1]
        return []


def _path(name: str) -> str:
    if link := re.match(r"(file):(?://(?:localhost)?)?(.*)|https?://[^/]*([^?]*)", name, re.IGNORECASE | re.DOTALL):
        return unquote(link[2] if link[1] else link[3])
    return name


def _parts(name: str) -> tuple[str, ...]:
    return tuple(filter(None, re.split(r"[/\\]", _folded(_path(name)))))


def _folded(name: str) -> str:
    """macOS and Windows ignore case, and macOS spells accents as separate marks."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _shared_end(one: Iterable[str], other: Iterable[str]) -> int:
    pairs = zip(reversed(list(one)), reversed(list(other)), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
