"""What a project's timeline plays of a recording. It goes by the known times, never by the project's transcript."""

from dataclasses import dataclass, replace
from fractions import Fraction

from benchmarks.briefs.recordings import Recording, Word
from studiobay.acts.project import Project
from studiobay.video.clips import Asset
from studiobay.video.layout import Placed
from studiobay.video.takes import TakePicture
from studiobay.video.timeline import Timeline


@dataclass(frozen=True)
class Heard:
    word: Word
    start: float
    end: float
    """Seconds in the episode."""
    placed: Placed
    source_at: float
    """The middle of what is heard, in the time of the clip's asset."""

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def missing(self) -> float:
        return self.word.end - self.word.start - self.seconds


class Episode:
    def __init__(self, project: Project, recording: Recording) -> None:
        self.project, self._recording = project, recording
        self.layout = Timeline(project).layout()
        self.seconds = float(Timeline(project).seconds)
        self.pieces = self._pieces()
        """Each word of which anything is played, in order."""
        self.heard = [piece for piece in self.pieces if piece.seconds >= piece.missing]

    def picture(self, heard: Heard) -> tuple[str, tuple[str, ...]]:
        """The layout during that word, and its cameras."""
        clip, at = heard.placed.clip, Fraction(heard.source_at)
        if not (asset := self.project.get(Asset, clip.asset)).members:
            return "full", (clip.asset,)
        picture = TakePicture.of(self.project, clip.asset, asset, clip.view)
        shot = next(shot for shot in picture.shots(clip.start, clip.end) if at <= shot.end)
        return picture.view.layout if len(shot.members) > 1 else "full", tuple(one.asset for one in shot.members)

    def starts(self, asset: str) -> list[float]:
        """The second of the recording at which the asset starts: for a take, by each member, those heard first."""
        files, members = self._recording.files, self.project.get(Asset, asset).members
        if asset in files:
            return [files[asset].starts]
        known = sorted((member for member in members if member.asset in files), key=lambda member: not member.heard)
        return [files[member.asset].starts - float(member.offset) for member in known]

    def _pieces(self) -> list[Heard]:
        pieces: list[Heard] = []
        for placed in self.layout:
            clip = placed.clip
            if not clip.asset or not (starts := self.starts(clip.asset)):
                continue
            for word in self._recording.words:
                start, end = max(word.start - starts[0], float(clip.start)), min(word.end - starts[0], float(clip.end))
                if start >= end:
                    continue
                shift = float(placed.starts - clip.start)
                piece = Heard(word, start + shift, end + shift, placed, (start + end) / 2)
                if pieces and pieces[-1].word == word and pieces[-1].placed.clip.end == clip.start:
                    split = pieces.pop()  # A split that removes nothing is not heard.
                    piece = replace(split, end=piece.end) if abs(split.end - piece.start) < 0.01 else piece
                pieces.append(piece)
        return pieces
