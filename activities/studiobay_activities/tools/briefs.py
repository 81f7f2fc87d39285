"""What a list of tools says of each built-in one, in place of its description and those of its arguments.

A list goes with every request to a model. So a brief says only what the names and types do not, and the manual has
the rest.
"""

from typing import Any

from studiobay.acts.tool import Tool

BRIEFS = {
    "add_overlay": "Lay a video or a still over the episode from `at`. `start` and `end` are in its source. `size` is "
    "a share of the frame. Unless `pinned`, it moves with the footage.",
    "add_title": "Show words over the picture from `at` in the episode. Unless `pinned`, it moves with the footage. "
    "The same `id` replaces one.",
    "add_title_card": "Add words on a plain background as a clip: last, or `before` that clip id.",
    "assemble": "Append each recording that was never used to the timeline, whole. `podcast` takes sound files too; "
    "`short` is vertical. `intro` and `outro` are assets.",
    "blur": "Hide a box of a source wherever it is shown. `box` is [x, y, width, height], 0 to 1 from the top left. "
    "Times are in the source; by default all of it.",
    "captions": "Caption what is said, after `transcribe`. `burn` draws them in; `highlight` also lights each word.",
    "chapters": "Set all chapters, each `at` a time in the episode. YouTube needs three, the first at 0.",
    "clean_audio": "Take hiss, hum and rumble out of speech, and level the speakers. `off` takes that away.",
    "clear_project": "Empty the project, to start over.",
    "correct_text": "Mend misheard words `text` to `to`, in transcripts and captions. Nothing is cut.",
    "cut_fillers": "Cut the ums and uhs, or those `words`, after `transcribe`.",
    "cut_range": "Cut a stretch, by times in the episode. Later times move up, so cut from last to first. `excerpt` "
    "keeps only it instead.",
    "cut_retakes": "Cut false starts and repeated sentences, keeping the last attempt, after `transcribe`.",
    "cut_text": "Cut the words `text`, as the transcript has them, with picture and sound. For a passage, give its "
    "first words, and its last as `through`.",
    "export": "Write the file `to` (a plain name goes into `export_roots`), by its suffix: .mp4 (render first), "
    ".mp3 .m4a .wav .flac, .srt .vtt .txt, .jpg, or .fcpxml .xml .edl .otio.",
    "fade_clip": "Fade a clip in or out, or crossfade into it, in seconds. 0 removes one.",
    "import_cut": "Replace the cut with another editor's timeline file. Ingest its media first.",
    "ingest": "Copy a video, sound or picture file in as an asset. Then `assemble`.",
    "keep_text": "Keep only the passage from the words `text` to the words `through`. `excerpt` also drops chapters "
    "and thumbnail: for a short.",
    "look": "See times `at` of the episode as they would be rendered, or of the source `asset`. With `cut`, a strip "
    "of frames, waveform and words around the nearest cut. Needs no render.",
    "measure_render": "Give the render's length, loudness, silences, black stretches and contact sheet.",
    "mix_audio": "Set the `music` asset and how it plays (dB against speech; fades in seconds), a clip's `gain_db`, "
    "`mute` or `track`, or the `loudness` in LUFS.",
    "move_clip": "Move a clip `before` another, or last.",
    "narrate": "Speak the text of `set_narration` in a synthetic voice.",
    "place_clip": "Put an asset on the timeline: last, or `before` that clip id. Times are in the source.",
    "publish": "Ask a person to publish the current render, with chapters, captions and thumbnail. Replies `waiting`. "
    "Private by default. `publish_at` is ISO 8601 with an offset.",
    "read_regions": "List the blurs and zooms.",
    "read_timeline": "List the clips: `start` and `end` in the source, `at` in the episode. Give `next` as `after`.",
    "read_transcript": "Read what is said in the cut, or in the uncut `asset`. Give `next` as `start` for more. "
    "`cuts` shows cut words too.",
    "reframe": "Choose what vertical and square renders keep. `box` is as for `blur`.",
    "remove_blur": "Remove a blur.",
    "remove_clip": "Take a clip off the timeline.",
    "remove_music": "Remove the music.",
    "remove_overlay": "Remove an overlay, by id.",
    "remove_thumbnail": "Remove the thumbnail.",
    "remove_title": "Remove a title, by id.",
    "remove_zoom": "Remove a zoom.",
    "render": "Make the MP4. `draft` is small; `start` and `end` make a part.",
    "restore_text": "Bring back cut words, named as for `cut_text`.",
    "retract": "Ask a person to hide or remove a publication.",
    "search_footage": "Find where something is said, by its words or its subject, even if cut. Times are in the "
    "source; `in_cut` is in the episode.",
    "set_backdrop": "Choose the still that is shown over sound with no picture.",
    "set_format": "Set the frame rate, and renders' default size and fit.",
    "set_layout": "Choose what a take from `sync` shows. `members` are its assets, the large one first.",
    "set_narration": "Put `text` for `narrate`, or a recorded `asset`, over the episode from `at`.",
    "set_speed": "Play a clip faster or slower: 2 is twice as fast.",
    "set_style": "Set the typeface (a name or a file), colours (#rrggbb) and logo of titles, captions and thumbnail.",
    "silence_cut": "Cut pauses over `min_silence` (0.7 s), leaving `margin` (0.2 s) beside speech.",
    "split_clip": "Split a clip `at` a time in the source.",
    "switch_speakers": "Have a take show whoever speaks. `cameras` maps microphones to cameras.",
    "sync": "Line up recordings that ran together, by their sound, into one asset: a take. Then `transcribe` that.",
    "thumbnail": "Make the thumbnail from the moment `at`, or an `asset`, or a file `src`, with about five words.",
    "transcribe": "Write down what recordings say, or import the subtitle file `src`. `vocabulary` spells names.",
    "trim_clip": "Give a clip a new `start` or `end`, as times in the source.",
    "zoom": "Ease into a `box` of a source and out again. `box` and times are as for `blur`.",
}


def is_built_in(tool: Tool[Any, Any]) -> bool:
    """A plugin's tool may have the name of one."""
    return type(tool).__module__.startswith("studiobay_activities.")


def brief_of(tool: Tool[Any, Any]) -> str | None:
    return BRIEFS.get(tool.name) if is_built_in(tool) else None
