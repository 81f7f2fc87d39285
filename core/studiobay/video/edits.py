"""The editor's verbs. Each reads as little as it can, because what an act read decides which undos it blocks."""

import re
from collections.abc import Iterable
from fractions import Fraction

from studiobay.acts.cell import Cell
from studiobay.acts.project import Project
from studiobay.base.problems import Refusal
from studiobay.base.spelling import LONGEST_STEM
from studiobay.base.times import STANDARD_RATES, clock, on_frame, standard_rate
from studiobay.video.clips import Asset, Clip
from studiobay.video.layout import Placed
from studiobay.video.sound import Music, Narration
from studiobay.video.take_use import with_members
from studiobay.video.timeline import Origins, Timeline
from studiobay.video.visuals import Overlay

Span = tuple[Fraction, Fraction]

RATE_WITHOUT_VIDEO = Fraction(30)
STILL_SECONDS = Fraction(5)

_SLOW_RATE = 21


def place(
    project: Project,
    asset: str,
    start: Fraction | None = None,
    end: Fraction | None = None,
    *,
    id: str | None = None,
    before: str | None = None,
) -> tuple[str, Clip]:
    return _place(project, _clip_of(project, asset, start, end, before), id, Origins(project), stem=asset)


def place_whole(project: Project, assets: Iterable[str], *, before: str | None = None) -> list[str]:
    """Gives the new clips' ids."""
    origins = Origins(project)
    return [_place(project, _clip_of(project, one, None, None, before), None, origins, stem=one)[0] for one in assets]


def place_card(
    project: Project, text: str, subtitle: str, seconds: Fraction, *, id: str | None = None, before: str | None = None
) -> tuple[str, Clip]:
    rate = Timeline(project).rate or RATE_WITHOUT_VIDEO
    start, end = source_span("the title card", None, None, seconds, rate)
    position = Timeline(project).position_before(before)
    clip = Clip(asset="", text=text, subtitle=subtitle, start=start, end=end, rate=rate, position=position)
    return _place(project, clip, id, Origins(project), stem="title")


def trim(project: Project, id: str, start: Fraction | None, end: Fraction | None) -> Clip:
    """Either end may also move outward, as far as the source goes."""
    clip = project.get(Clip, id)
    source = project.get(Asset, clip.asset) if clip.asset else None
    wanted = (clip.start if start is None else start, clip.end if end is None else end)
    start, end = source_span(clip.asset or id, source, *wanted, Timeline(project).rate or clip.rate)
    trimmed = clip.but(start=start, end=end)
    if (start < clip.start or clip.end < end) and _repeats_another_piece(project, id, trimmed):
        trimmed = trimmed.but(origin=Origins(project).new(id))
    project.put(trimmed, id)
    return trimmed


def split(project: Project, id: str, at: Fraction, second_id: str | None = None) -> dict[str, Clip]:
    """Both halves by id. The first keeps the clip's."""
    clip = project.get(Clip, id)
    cut = on_frame(at, Timeline(project).rate or clip.rate)
    if not clip.start < cut < clip.end:
        raise Refusal(
            f"{clock(at)} is not inside {id}, which runs from {clock(clip.start)} to {clock(clip.end)} of its source.",
            "Give a time in the source, at least a frame from either end.",
        )
    return replace_with_pieces(project, id, clip, [(clip.start, cut), (cut, clip.end)], second_id)


def cut_out(project: Project, clip_id: str, ranges: Iterable[Span]) -> dict[str, Clip]:
    """Remove ranges of source time from a clip. They may overlap, be out of order or reach past its ends.

    Gives what is left, by id and in order: the first piece keeps the id, and there is none if nothing is left.
    """
    clip = project.get(Clip, clip_id)
    rate = Timeline(project).rate or clip.rate
    kept, at = [], clip.start
    for start, end in sorted((on_frame(start, rate), on_frame(end, rate)) for start, end in ranges):
        if max(start, at) < min(end, clip.end):
            kept.append((at, start))
            at = end
    kept.append((at, clip.end))
    return replace_with_pieces(project, clip_id, clip, [(start, end) for start, end in kept if start < end])


def move(project: Project, id: str, before: str | None) -> None:
    clip = project.get(Clip, id)
    if before == id:
        raise Refusal(f"{id} cannot go before itself.", "Name another clip, or leave `before` out to move it last.")
    project.put(clip.but(position=Timeline(project).position_before(before)), id)


def remove(project: Project, kind: type[Cell], id: str = "") -> None:
    if not id and not project.find(kind):
        raise Refusal(f"{project.name} has no {kind.kind} to remove.", "Leave this step out.")
    project.get(kind, id)
    project.remove(kind, id)


def add(project: Project, cell: Cell, id: str | None, *, stem: str) -> str:
    """Put a new cell under `id`, or under a free name made from `stem`."""
    if id is None:
        id = free_id(project, type(cell), stem)
    elif project.find(type(cell), id):
        raise Refusal(f"The {cell.kind} `{id}` is already in {project.name}.", "Choose another name, or give none.")
    project.put(cell, id)
    return id


def free_id(project: Project, kind: type[Cell], stem: str) -> str:
    return project.free_id(kind, stem[:LONGEST_STEM])


def chosen_clips(project: Project, id: str | None) -> dict[str, Clip]:
    """That clip, or else all of them."""
    return {id: project.get(Clip, id)} if id else {placed.id: placed.clip for placed in filled_layout(project)}


def assets_played(project: Project) -> set[str]:
    """Those that are shown, and those of narration and music, with the members of any that are takes."""
    shown = {clip.asset for clip in project.all(Clip).values()} | {one.asset for one in project.all(Overlay).values()}
    narrated = {narration.asset for narration in project.all(Narration).values() if narration.asset}
    return with_members(project, shown | narrated | ({music.asset} if (music := project.find(Music)) else set()))


def filled_layout(project: Project) -> list[Placed]:
    if not (layout := Timeline(project).layout()):
        raise Refusal(f"The timeline of {project.name} is empty.", "Use `assemble` or `place_clip` first.")
    return layout


def refuse_past_end(project: Project, at: Fraction) -> None:
    """An empty timeline has no end yet."""
    if 0 < (seconds := Timeline(project).seconds) <= at:
        raise Refusal(f"{clock(at)} is past the end of the episode.", f"Give a time before {clock(seconds)}.")


def own_rate(asset: Asset) -> Fraction:
    """The standard rate nearest the asset's. Slow footage, such as 15 a second, gets a multiple and so moves evenly."""
    if not (rate := asset.picture and asset.picture.rate):
        return RATE_WITHOUT_VIDEO
    if rate >= _SLOW_RATE:
        return standard_rate(rate)
    return min(sorted(STANDARD_RATES), key=lambda standard: abs(round(standard / rate) * rate / standard - 1))


def source_span(name: str, asset: Asset | None, start: Fraction | None, end: Fraction | None, rate: Fraction) -> Span:
    """The times on the frame grid, or a refusal if the source does not hold them. A still lasts as long as asked."""
    length = None if asset is None or asset.is_still else max(on_frame(asset.seconds, rate), 1 / rate)
    first = on_frame(start or Fraction(0), rate)
    last = (length or first + on_frame(STILL_SECONDS, rate)) if end is None else on_frame(end, rate)
    if length is not None:
        # One frame of grace, since a length that was printed and typed back in has been rounded.
        if first >= length or last > length + 1 / rate:
            outside = first if first >= length else last
            raise Refusal(
                f"{clock(outside)} is outside {name}, which is {clock(length)} long.",
                f"Give times in the source, from 0:00 to {clock(length)}.",
            )
        last = min(last, length)
    if last <= first:
        raise Refusal(
            f"{clock(first)}–{clock(last)} of {name} holds no frame.", "`end` must be at least a frame after `start`."
        )
    return first, last


def _clip_of(project: Project, asset: str, start: Fraction | None, end: Fraction | None, before: str | None) -> Clip:
    source = project.get(Asset, asset)
    rate = Timeline(project).rate or own_rate(source)
    start, end = source_span(asset, source, start, end, rate)
    return Clip(asset=asset, start=start, end=end, rate=rate, position=Timeline(project).position_before(before))


def _place(project: Project, clip: Clip, id: str | None, origins: Origins, *, stem: str) -> tuple[str, Clip]:
    id = id or free_id(project, Clip, stem)
    clip = clip.but(origin=origins.new(id))
    return add(project, clip, id, stem=stem), clip


def _repeats_another_piece(project: Project, id: str, clip: Clip) -> bool:
    others = {name: other for name, other in project.peek_all(Clip).items() if name != id}
    pieces = (other for name, other in others.items() if (other.origin or name) == (clip.origin or id))
    return any(piece.start < clip.end and clip.start < piece.end for piece in pieces)


def replace_with_pieces(
    project: Project, id: str, clip: Clip, spans: list[Span], second_id: str | None = None
) -> dict[str, Clip]:
    """Put pieces of a clip where it was. Its fades stay at the outer ends."""
    if not spans:
        project.remove(Clip, id)
        return {}
    stem = id if id == clip.asset else re.sub(r"(?<=.)-\d+$", "", id)
    limit = Timeline(project).position_after(clip.position) if len(spans) > 1 else None
    pieces: dict[str, Clip] = {}
    position = clip.position
    for index, (start, end) in enumerate(spans):
        piece = clip.but(start=start, end=end, fade_out=clip.fade_out if index == len(spans) - 1 else 0)
        if index == 0:
            project.put(piece, id)
            pieces[id] = piece
        else:
            position = Timeline(project).position_between(position, limit)
            piece = piece.but(position=position, fade_in=0, crossfade=0, origin=clip.origin or id)
            pieces[add(project, piece, second_id, stem=stem)] = piece
    return pieces
