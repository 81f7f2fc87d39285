"""The episode's transcript at a revision. A recording's words are sent once, and after an edit only where they fall."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from studiobay.base.model import Json, digest
from studiobay.base.problems import Refusal
from studiobay.video.clips import Asset
from studiobay.video.gaps import Gap, Kept, reading_order, recordings_to_read
from studiobay.video.transcript import Transcript, Word, passages, speaker_of
from studiobay_activities.speech import stored
from studiobay_activities.speech.whisper import Whisper
from studiobay_worker.web.editor.dependencies import TheRevision
from studiobay_worker.web.editor.revisions import Revision
from studiobay_worker.web.site import Site, TheSite

router = APIRouter()

_SHORT_PARAGRAPH, _LONG_PARAGRAPH = 25, 70
"""Words. A paragraph ends at a pause once it is the first, and at any sentence's end once it is the second."""
_PARAGRAPH_PAUSE_S = 1


@router.get("/transcript")
async def transcript(site: TheSite, revision: TheRevision, have: str = "") -> JSONResponse:
    """`Told` in static/editor/transcript/types.js names the fields. `have` lists the versions that need no words."""
    project = revision.project
    refs = await asyncio.to_thread(lambda: stored.references(project, recordings_to_read(project, revision.layout)))
    transcripts = await stored.load(refs, site.media)
    versions = {name: digest([file and file.sha256 for file in ref])[:12] for name, ref in refs.items()}

    def answer() -> JSONResponse:
        recordings = [
            {"asset": name, "version": version} | ({} if version in have else _words(transcripts[name]))
            for name, version in versions.items()
        ]
        parts = list(_parts(reading_order(project, revision.layout, transcripts), transcripts))
        return JSONResponse({"recordings": recordings, "parts": parts, **_missing(site, revision, transcripts)})

    return await asyncio.to_thread(answer)


def _words(transcript: Transcript) -> Json:
    words = transcript.words
    return {
        "language": transcript.language,
        "texts": [word.text for word in words],
        "times": [round(float(time) * 1000) for word in words for time in (word.start, word.end)],
        "paragraphs": list(_paragraphs(words)),
    }


def _paragraphs(words: Sequence[Word]) -> Iterator[tuple[int, str | None]]:
    """Each one's first word and speaker. They are the recording's own, so that no cut moves the text about."""
    first, speaker = 0, None
    for part in passages(words):
        who, length = speaker_of(words[part]) or speaker, part.start - first
        has_paused = (
            length >= _SHORT_PARAGRAPH and words[part.start].start - words[part.start - 1].end >= _PARAGRAPH_PAUSE_S
        )
        if not part.start or who != speaker or has_paused or length >= _LONG_PARAGRAPH:
            yield (first := part.start), (speaker := who)


def _parts(parts: Sequence[Kept | Gap], transcripts: Mapping[str, Transcript]) -> Iterator[object]:
    """Rows and not objects for what there are thousands of."""
    heard = Counter((it.showing, index) for it in parts if isinstance(it, Kept) for index in it.words)
    twice = {word for word, times in heard.items() if times > 1}
    for part in parts:
        if isinstance(part, Gap):
            yield from ([part.asset, part.showing, *run] for run in _runs(part.words))
            continue
        placed, clip = part.placed, part.placed.clip
        at = round(placed.first_frame / float(placed.rate), 3)
        times = [at, round(float(clip.start), 3), round(float(clip.end), 3), float(clip.speed)]
        if clip.muted or clip.asset not in transcripts or not transcripts[clip.asset].words:
            yield {"asset": clip.asset, "showing": part.showing, "text": clip.text, "muted": clip.muted, "times": times}
        elif not part.words:
            yield [part.asset, part.showing, 0, 0, *times]
        else:
            # Pieces of one showing can share words, and then only their own ids tell those apart.
            names = {index: placed.id if (part.showing, index) in twice else part.showing for index in part.words}
            for name, words in groupby(part.words, key=names.get):
                yield from ([part.asset, name, *run, *times] for run in _runs(list(words)))


def _runs(indexes: Sequence[int]) -> list[tuple[int, int]]:
    """As the first and the one after the last. There are several only where imported cues overlap."""
    runs = (list(run) for _, run in groupby(enumerate(indexes), key=lambda it: it[1] - it[0]))
    return [(run[0][1], run[-1][1] + 1) for run in runs]


def _missing(site: Site, revision: Revision, transcripts: Mapping[str, Transcript]) -> Json:
    """The recordings on the main track that have no transcript, and why this machine could not make one."""
    heard = dict.fromkeys(placed.clip.asset for placed in revision.layout if not placed.clip.muted)
    lacking = [name for name in heard if name and name not in transcripts]
    missing = [name for name in lacking if (asset := revision.project.peek(Asset, name)) and asset.sound_tracks]
    try:
        if missing:
            Whisper(site.settings.speech, site.settings.home).check()
    except Refusal as refusal:
        return {"missing": missing, "obstacles": [problem.model_dump(mode="json") for problem in refusal.problems]}
    return {"missing": missing, "obstacles": []}
