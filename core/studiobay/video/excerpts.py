"""A stretch of an episode that stands alone, as a short does."""

from fractions import Fraction

from studiobay.acts.cell import Cell
from studiobay.acts.footprint import ORDER, Footprint, in_words
from studiobay.acts.project import Project
from studiobay.base.times import clock
from studiobay.video import edits
from studiobay.video.anchors import FASTENING_READS, Placement, fastened
from studiobay.video.bookends import ROLES, Bookend, clips_of
from studiobay.video.chapters import Chapters
from studiobay.video.clips import Asset, Clip
from studiobay.video.parts import Part
from studiobay.video.ranges import cut_ranges
from studiobay.video.sound import Music, Narration
from studiobay.video.visuals import Overlay, Thumbnail, Title


class Excerpt(Cell):
    kind = "studiobay_excerpt"

    part: Part
    """Of the episode, as that was."""

    def describe(self) -> str:
        return str(self.part)


def excerpt_footprint(of_the_cut: Footprint) -> Footprint:
    many = (kind.key("*") for kind in (Clip, Title, Overlay, Narration, Bookend))
    single = (kind.key() for kind in (Music, Chapters, Thumbnail, Excerpt))
    reads, writes = (*of_the_cut.reads, *FASTENING_READS, Asset.key("*")), (*of_the_cut.writes, *many, *single, ORDER)
    return Footprint(reads=tuple(dict.fromkeys(reads)), writes=tuple(dict.fromkeys(writes)))


def keep_excerpt(project: Project, part: Part) -> list[str]:
    """Keep that stretch with what is seen and heard in it, and nothing that is about the whole. Gives its warnings."""
    timings, warnings = Placement(project).timings, []
    for key, timing in timings.items():
        inside = [(start, end) for start, end in timing.intervals if part.overlaps(start, end)]
        if isinstance(timing.cell, Narration) and any(start < part.start or part.end < end for start, end in inside):
            warnings.append(f"{in_words(key)} is left out, since it runs {_span(*inside[0])} and cannot be cut")
            inside = []
        # What was pinned follows its footage from here on, and so keeps its fades and its place among the others.
        cell = timing.cell if timing.cell.anchors or not inside else fastened(project, timing.cell, pinned=False)
        project.write(key, cell.to_text() if inside else None)
    _move_music(project, part)
    _drop_fades_outside(project, part)
    cut_ranges(project, [(Fraction(0), part.start), (part.end, part.of)])
    for role in ROLES:
        if not clips_of(project, role):
            project.remove(Bookend, role)
    project.remove(Chapters)
    project.remove(Thumbnail)
    project.put(Excerpt(part=part))
    return warnings


def _span(start: Fraction, end: Fraction) -> str:
    return f"from {clock(start)} to {clock(end)}"


def _move_music(project: Project, part: Part) -> None:
    if music := project.find(Music):
        ends = (
            part.of
            if music.loop
            else max(music.at, _intro_sound_ends(project)) + project.get(Asset, music.asset).seconds
        )
        moved = music.but(at=max(Fraction(0), music.at - part.start))
        project.write(Music.key(), moved.to_text() if part.overlaps(music.at, ends) else None)


def _intro_sound_ends(project: Project) -> Fraction:
    """Music waits for it."""
    ids = clips_of(project, "intro")
    intro = (it for it in edits.filled_layout(project) if it.id in ids and not it.clip.muted)
    return max((it.footage_ends for it in intro if project.get(Asset, it.clip.asset).sound_tracks), default=Fraction(0))


def _drop_fades_outside(project: Project, part: Part) -> None:
    """A cut keeps a clip's fades at whatever ends it leaves, and an excerpt would then open on black."""
    for placed in edits.filled_layout(project):
        if placed.starts < part.start < placed.footage_ends:
            project.put(project.get(Clip, placed.id).but(fade_in=0), placed.id)
        if placed.starts < part.end < placed.footage_ends:
            project.put(project.get(Clip, placed.id).but(fade_out=0), placed.id)
