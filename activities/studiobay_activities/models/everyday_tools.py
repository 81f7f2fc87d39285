"""The tools that most edits need, in a line each. A small model fills in every argument that it is shown."""

from typing import NamedTuple


class Usage(NamedTuple):
    says: str
    args: str = ""
    also_says: str = ""
    also_args: str = ""
    """These two are kept from a small model."""


CALLS = {
    "read_transcript": Usage("Read what is said in the cut.", "", "Or in the uncut `asset`.", "asset start end"),
    "read_timeline": Usage("List the clips: `start` and `end` in the source, `at` in the episode.", "", "", "after"),
    "search_footage": Usage("Find where something is said, by its words or its subject.", "query"),
    "look": Usage("See times of the episode.", "at", "With `cut`, the frames and words around the nearest cut.", "cut"),
    "cut_text": Usage(
        "Remove the spoken words `text`.", "text", "With `through`, all up to those words.", "through occurrence"
    ),
    "keep_text": Usage("Keep only the passage from the spoken words `text` to the words `through`.", "text through"),
    "cut_range": Usage("Remove a stretch, by times in the episode. Later times move up.", "start end"),
    "silence_cut": Usage("Remove the pauses and dead air.", "", "", "min_silence"),
    "cut_fillers": Usage("Remove the ums and uhs."),
    "cut_retakes": Usage("Remove false starts and repeated sentences, keeping the last attempt."),
    "trim_clip": Usage("Give a clip a new `start` or `end`, as times in the source.", "clip start end"),
    "split_clip": Usage("Split a clip `at` a time in the source.", "clip at"),
    "move_clip": Usage("Move a clip `before` another, or last.", "clip before"),
    "remove_clip": Usage("Take a clip off the timeline.", "clip"),
    "assemble": Usage("Put each recording that was never used on the timeline."),
    "add_title": Usage("Show `text` over the picture, from `at` in the episode.", "text at", "", "seconds"),
    "undo_edit": Usage("Take back your latest edit.", "", "Or that `entry`.", "entry"),
    "ask_user": Usage("End the run with a question, if the request cannot be done without guessing.", "question"),
}

STEPS = {
    "ingest": Usage("Copy a source in.", "src"),
    "sync": Usage("Line up recordings that ran together, into one take.", "assets"),
    "set_layout": Usage("Choose what a take shows.", "layout"),
    "switch_speakers": Usage("Have a take show whoever speaks."),
    "assemble": CALLS["assemble"],
    "clean_audio": Usage("Take noise out of speech."),
    "transcribe": Usage("Write down what is said, where there is no transcript yet.", "src"),
    **{name: CALLS[name] for name in ("silence_cut", "cut_fillers", "cut_retakes", "cut_text", "keep_text")},
    "correct_text": Usage("Mend the misheard words `text` to `to`. Nothing is cut.", "text to"),
    "captions": Usage("Caption what is said."),
    "add_title_card": Usage("Add a card with `text`: last, or `before` that clip.", "text before"),
    "render": Usage("Make the MP4.", "preset"),
    "export": Usage("Write the file `to`.", "to"),
    "publish": Usage("Ask a person to publish the render.", "channel title"),
}
"""The producer's. A capable model is shown their briefs and all their arguments instead."""

OF_TAKES = ("sync", "set_layout", "switch_speakers")
