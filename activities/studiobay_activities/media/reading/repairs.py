"""The two ends that a crash can leave which ffmpeg will not open, though all that comes before is good."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from studiobay_activities.media.reading.boxes import top_level
from studiobay_activities.media.reading.endings import ending_of

_LARGEST_CHUNK = 0xFFFFFFFF


@dataclass(frozen=True)
class Repair:
    size: int
    patches: dict[int, bytes] = field(default_factory=dict)
    """By offset."""

    def write(self, file: Path, to: Path) -> None:
        shutil.copyfile(file, to)
        with to.open("r+b") as copy:
            copy.truncate(self.size)
            for offset, content in self.patches.items():
                copy.seek(offset)
                copy.write(content)


def repair_for(file: Path, head: bytes) -> Repair | None:
    size = file.stat().st_size
    # AIFF whose sizes were not brought up to date.
    if head.startswith(b"FORM") and (samples := head.find(b"SSND")) > 0 and ending_of(file, head) == "unfinished":
        return Repair(size, {at + 4: min(size - at - 8, _LARGEST_CHUNK).to_bytes(4) for at in (0, samples)})
    # MP4 that stops within the index of a fragment.
    with file.open("rb") as content:
        index = next((box for box in top_level(content) if box.kind == b"moof" and box.end > size), None)
    return Repair(index.start - 8) if index else None
