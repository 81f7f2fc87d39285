"""From a subtitle file of any format, whatever it is called, to timed text."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from studiobay.base.problems import Refusal
from studiobay.video.alignment import Stretch
from studiobay_activities.speech.subtitles.decoding import read_text
from studiobay_activities.speech.subtitles.rolling import in_turn, without_repeats
from studiobay_activities.speech.subtitles.words import CueWords


class Subtitles(NamedTuple):
    stretches: list[Stretch]
    """One for each cue, or for each word where the file times its words. Cues are in the order that they start."""
    notes: list[str]
    """What was chosen for the user."""


def read_subtitles(file: Path, name: str, *, encoding: str | None = None, rate: Fraction | None = None) -> Subtitles:
    """`rate` is the recording's, for a file that counts frames."""
    # Imported here because it brings a library that most commands never need.
    from studiobay_activities.speech.subtitles.formats import read_cues

    cues, notes = read_cues(read_text(file, name, encoding), name, rate)
    shown = sorted(map(CueWords.of, cues), key=lambda cue: cue.start)
    if not any(cue.words for cue in shown):
        raise Refusal(f"{name} has no captions in it.", "Give a subtitle file that has some.")
    once = without_repeats(shown)
    said = in_turn(once)
    if sum(len(cue.words) for cue in once) < sum(len(cue.words) for cue in shown):
        notes.append("read the repeats of its rolling captions once")
    if said != once:
        notes.append("ended each line of its rolling captions where the next starts")
    return Subtitles([stretch for number, cue in enumerate(said) for stretch in cue.stretches(number)], notes)
