"""Finding the letters that neither the typeface nor a system font has, which libass would leave out without a word."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.lettering.ass_script import script
from studiobay_activities.media.lettering.colours import WHITE
from studiobay_activities.media.lettering.emoji import is_pictograph, runs
from studiobay_activities.media.lettering.font_file import own_faces
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.line_wrap import Letter
from studiobay_activities.media.lettering.look import Look
from studiobay_activities.media.lettering.marks import Line, Words
from studiobay_activities.media.lettering.typeface import advances, fonts_in
from studiobay_activities.media.presets import SIZES, Canvas

WithText = TypeVar("WithText", Chunk, Layer)

_STAND_IN = "▯"
_INSTALL = "such as Noto (`apt install fonts-noto-core fonts-noto-cjk`)"


async def replace_missing_glyphs(job: MediaJob, chunks: Sequence[Chunk], look: Look) -> tuple[list[Chunk], list[str]]:
    """The chunks with a box for each such letter, and a note that says so.

    Because the box is in the chunk, and so in its cache key, installing the font is enough to have it drawn again.
    """
    parts = (part for chunk in chunks for part in (chunk, chunk.base, chunk.outgoing) if part)
    texts = {text for part in parts for words in part.words for text in (words.text, words.subtitle)}
    used = {letter for text in texts for run in runs(text) if not run.emoji for letter in run.typed}
    lacking = sorted(letter for letter in used if letter not in advances(bold=False))
    if lacking and (own := (await own_faces(job, look.typeface)).values()):
        lacking = [letter for letter in lacking if not all(letter in face.advances for face in own)]
    # The system is not asked for an emoji: libass would take one of its colour fonts, and draw nothing.
    newer = "".join(filter(is_pictograph, lacking))
    letters = "".join(letter for letter in lacking if letter not in newer and unicodedata.category(letter)[0] in "LNPS")
    missing = letters and await _missing(job, letters)
    notes = [f"no font has {missing[:20]}, so boxes are shown: install one, {_INSTALL}"] * bool(missing)
    notes += [f"the emoji font is older than {newer[:20]}, so boxes are shown: use other emoji"] * bool(newer)
    if not notes:
        return list(chunks), []
    boxes = str.maketrans(dict.fromkeys(missing + newer, _STAND_IN))

    def boxed(part: WithText) -> WithText:
        lines = (
            replace(one, text=one.text.translate(boxes), subtitle=one.subtitle.translate(boxes)) for one in part.words
        )
        return replace(part, words=tuple(lines))

    redrawn = [
        replace(boxed(chunk), base=boxed(chunk.base), outgoing=chunk.outgoing and boxed(chunk.outgoing))
        for chunk in chunks
    ]
    return redrawn, notes


async def _missing(job: MediaJob, letters: str) -> str:
    name, file = await job.entry("fonts/*.ass", letters), job.scratch(".ass")
    if await job.cache.take(name, file):
        return ""
    line = Line([Letter(f"{letter} ", 0, 0) for letter in letters], 10, False, WHITE)
    specimen = Words(TextItem("", "", "caption", 0, 2), [line], 0, 0)
    file.write_text(script([specimen], Canvas(*SIZES["draft"], Fraction(1), "fit")), encoding="utf-8")
    graph = f"color,ass={file.name}:fontsdir={fonts_in(job.folder)}"
    drawn = ("-f", "lavfi", "-i", graph, "-frames:v", 1, "-f", "null", "-")
    log = await job.ffmpeg.run(drawn, cwd=job.folder, log_level="warning")
    codes = {int(code, 16) for code in re.findall(r"failed to find any fallback with glyph 0x(\w+)", log)}
    if not codes:
        await job.cache.keep(name, file)
    return "".join(sorted(map(chr, codes)))
