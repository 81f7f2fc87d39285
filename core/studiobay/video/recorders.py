"""The devices behind a take's members, as far as names and sound tell: which files are one's, and whom each films."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from operator import eq

from studiobay.video.clips import Asset, Member
from studiobay.video.take_sound import TakeSound

_SCREEN = re.compile(r"screen|display|desktop|slides|presentation|^\d{4}(-\d\d){2}[ _]\d\d(-\d\d){2}$", re.IGNORECASE)
"""The last is how OBS names its files."""
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")
_NUMBER = re.compile(r"\d+")
_NUMBERING = re.compile(r"[\W\d_]+|part", re.IGNORECASE)
_ROUNDING = Fraction(1, 2)


def with_parts_joined(members: Sequence[Member]) -> list[Member]:
    """Files that follow one another, and whose names differ only in numbers, are from one recorder."""
    latest: list[Member] = []
    found = {}
    for member in sorted(members, key=lambda member: member.offset):
        numbers = _NUMBER.findall(member.asset)
        earlier = [it for it in latest if _kind(it) == _kind(member) and it.ends <= member.offset + _ROUNDING]
        if before := max(earlier, key=lambda it: sum(map(eq, _NUMBER.findall(it.asset), numbers)), default=None):
            latest.remove(before)
        found[member.asset] = member.but(continues=before.recorder if before else "")
        latest.append(found[member.asset])
    return [found[member.asset] for member in members]


def by_recorder(members: Iterable[Member]) -> dict[str, list[Member]]:
    parts: dict[str, list[Member]] = {}
    for member in members:
        parts.setdefault(member.recorder, []).append(member)
    return parts


def videos_of(take: Asset) -> list[str]:
    """Its cameras and screens, in the order given."""
    return list(by_recorder(member for member in take.members if member.picture))


def is_screen(member: Member) -> bool:
    return member.picture is not None and is_screen_name(member.asset)


def is_screen_name(asset: str) -> bool:
    return bool(_SCREEN.search(asset))


def screen_of(take: Asset) -> str | None:
    return next((member.recorder for member in take.members if is_screen(member)), None)


def cameras_of_speakers(take: Asset, sound: TakeSound, given: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """By the recorder that each speaks into, with those for whom only the order of the files was left to go by."""
    videos = videos_of(take)
    cameras = [name for name in videos if name != screen_of(take)]
    names = {member.asset: f"{member.asset} {member.speaker}" for member in take.members if member.asset in sound.turns}
    own = {name: name for name in names if name in videos}
    found = dict(given)
    for evidence in (own, _namesakes(names, cameras), sound.nearest_cameras):
        found |= {speaker: it for speaker, it in evidence.items() if speaker not in found and it not in found.values()}
    left, free = [name for name in names if name not in found], [it for it in cameras if it not in found.values()]
    found |= dict(zip(left, free, strict=False))
    return {name: found[name] for name in names if name in found}, left if len(free) * len(left) > 1 else []


def _kind(member: Member) -> object:
    return _NUMBERING.sub("", member.asset).casefold(), member.picture is None


def _namesakes(speakers: Mapping[str, str], cameras: list[str]) -> dict[str, str]:
    """`guest-mic` goes with `guest-cam`, if nothing else has that word. A number may only count the devices."""

    def having(word: str, names: Mapping[str, str]) -> list[str]:
        return [name for name, text in names.items() if word in map(str.casefold, _WORD.findall(text))]

    words = (word.casefold() for text in speakers.values() for word in _WORD.findall(text) if not word.isdigit())
    pairs = ((having(word, speakers), having(word, {name: name for name in cameras})) for word in words)
    return {speaker[0]: camera[0] for speaker, camera in pairs if len(speaker) == len(camera) == 1}
