"""Bringing cut words back, so that the clips are as if only the other words had been cut."""

from collections.abc import Sequence
from fractions import Fraction

from studiobay.acts.project import Project
from studiobay.base.times import on_frame
from studiobay.video import edits
from studiobay.video.clips import Asset, Clip
from studiobay.video.gaps import Gap, Kept
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import Transcript

_OWN_TO_A_PIECE = {"start", "end", "position", "rate", "origin", "fade_in", "crossfade", "fade_out"}


def restore(
    project: Project, parts: Sequence[Kept | Gap], at: int, words: slice, transcript: Transcript, margin: Fraction
) -> None:
    """Those of the words of the gap `parts[at]`. Restore several from the last to the first, since clips are joined."""
    gap = parts[at]
    assert isinstance(gap, Gap)
    asset = project.get(Asset, gap.asset)
    rate = Timeline(project).rate or edits.own_rate(asset)
    start, end = (on_frame(time, rate) for time in _span(gap, words, transcript, margin))
    # A slowed clip may end between two frames of its source.
    start = gap.start if gap.follows and start <= on_frame(gap.start, rate) else start
    end = gap.end if gap.precedes and end >= on_frame(gap.end, rate) else end
    if end <= start:
        return
    earlier, later = (it and (it.id, project.get(Clip, it.id)) for it in (gap.follows, gap.precedes))
    if earlier and start == earlier[1].end:
        id, clip = earlier
        if later and end == later[1].start and _are_one(earlier, later):
            project.remove(Clip, later[0])
            project.put(clip.but(end=later[1].end, fade_out=later[1].fade_out), id)
        else:
            project.put(clip.but(end=end), id)
    elif later and end == later[1].start:
        project.put(later[1].but(start=start), later[0])
    elif earlier:
        id, clip = earlier
        edits.replace_with_pieces(project, id, clip, [(clip.start, clip.end), (start, end)])
    elif later:
        id, clip = later
        edits.replace_with_pieces(project, id, clip, [(start, end), (clip.start, clip.end)])
    else:
        edits.place(project, gap.asset, start, end, before=_next_clip(project, parts[at:]))


def _span(gap: Gap, words: slice, transcript: Transcript, margin: Fraction) -> edits.Span:
    """Up to the margin of the nearest words that stay cut, and where there are none to the gap's edge."""
    own = [transcript.words[index] for index in gap.words[words]]
    opens, closes = min(word.start for word in own), max(word.end for word in own)
    start, end = gap.start, gap.end
    if before := gap.words[: words.start]:
        ends = min(opens, transcript.words[before[-1]].end)
        start = max(start, min(ends + margin, (ends + opens) / 2))
    if after := gap.words[words.stop :]:
        starts = max(closes, transcript.words[after[0]].start)
        end = min(end, max(starts - margin, (closes + starts) / 2))
    return start, end


def _are_one(earlier: tuple[str, Clip], later: tuple[str, Clip]) -> bool:
    """Whether they are pieces of one clip, and joining them would lose nothing that was set on either."""
    (first_id, first), (second_id, second) = earlier, later
    return (
        (first.origin or first_id) == (second.origin or second_id)
        and not (first.fade_out or second.fade_in or second.crossfade)
        and first.model_dump(exclude=_OWN_TO_A_PIECE) == second.model_dump(exclude=_OWN_TO_A_PIECE)
    )


def _next_clip(project: Project, following: Sequence[Kept | Gap]) -> str | None:
    """The first of what follows, which may itself have just been restored."""
    clips = project.all(Clip)
    for part in following:
        if isinstance(part, Kept):
            return part.placed.id
        if id := next((id for id, clip in clips.items() if clip.asset == part.asset), None):
            return id
    return None
