"""The captions that go beside a video: to a channel, into an exported file, onto the review page."""

from collections import Counter

from studiobay.acts.project import Project
from studiobay.base.media import MediaStore
from studiobay.video.captions import Captions
from studiobay.video.cues import Cue
from studiobay.video.transcript import UNKNOWN_LANGUAGE, Transcribed
from studiobay_activities.speech.stored import SPEECH_READS, episode_cues, heard_assets

CAPTION_READS = (Captions.key(), *SPEECH_READS)
"""What a tool must declare in order to call the functions here."""


async def caption_cues(project: Project, media: MediaStore) -> list[Cue]:
    """None until the `captions` tool asks for them."""
    captions = project.find(Captions)
    return await episode_cues(project, media, captions) if captions else []


def caption_language(project: Project) -> str:
    """The one that was set, or else the one most spoken; `und` if nobody knows, and empty with no captions."""
    captions = project.find(Captions)
    if captions is None:
        return ""
    words: Counter[str] = Counter()
    for asset in heard_assets(project):
        if (transcript := project.find(Transcribed, asset)) and transcript.language != UNKNOWN_LANGUAGE:
            words[transcript.language] += transcript.words
    return captions.language or max(words, key=words.__getitem__, default=UNKNOWN_LANGUAGE)
