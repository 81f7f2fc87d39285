"""Which video of a take is a screen, and which shows whom, as far as names and sound tell."""

import re
from collections.abc import Mapping

from studiobay.video.clips import Asset
from studiobay.video.take_sound import TakeSound

_SCREEN = re.compile(r"screen|display|desktop|slides|presentation|bildschirm|[eé]cran|pantalla", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")


def screen_of(take: Asset) -> str | None:
    return next((member.asset for member in take.members if member.picture and _SCREEN.search(member.asset)), None)


def cameras_of_speakers(take: Asset, sound: TakeSound, given: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """By the member that each speaks into, with those for whom only the order of the files was left to go by."""
    videos = [member.asset for member in take.members if member.picture]
    cameras = [name for name in videos if name != screen_of(take)]
    names = {member.asset: f"{member.asset} {member.speaker}" for member in take.members if member.asset in sound.turns}
    own = {name: name for name in names if name in videos}
    found = dict(given)
    for evidence in (own, _namesakes(names, cameras), sound.nearest_cameras):
        found |= {speaker: it for speaker, it in evidence.items() if speaker not in found and it not in found.values()}
    left, free = [name for name in names if name not in found], [it for it in cameras if it not in found.values()]
    found |= dict(zip(left, free, strict=False))
    return {name: found[name] for name in names if name in found}, left if len(free) * len(left) > 1 else []


def _namesakes(speakers: Mapping[str, str], cameras: list[str]) -> dict[str, str]:
    """`guest-mic` goes with `guest-cam`, if nothing else has that word. A number may only count the devices."""

    def having(word: str, names: Mapping[str, str]) -> list[str]:
        return [name for name, text in names.items() if word in map(str.casefold, _WORD.findall(text))]

    words = (word.casefold() for text in speakers.values() for word in _WORD.findall(text) if not word.isdigit())
    pairs = ((having(word, speakers), having(word, {name: name for name in cameras})) for word in words)
    return {speaker[0]: camera[0] for speaker, camera in pairs if len(speaker) == len(camera) == 1}
