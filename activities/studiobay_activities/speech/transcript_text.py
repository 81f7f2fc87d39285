"""What the episode says, as a text file."""

from studiobay.acts.project import Project
from studiobay.base.media import MediaStore
from studiobay.video.reading import episode_lines, written
from studiobay_activities.speech import stored

TRANSCRIPT_READS = stored.SPEECH_READS
"""What a tool must declare in order to call `transcript_text`."""


async def transcript_text(project: Project, media: MediaStore) -> str:
    """With times and speakers. What was cut is left out, since the file is published with the episode."""
    if not (heard := await stored.load_heard(project, stored.references(project), media)):
        raise stored.no_transcript("anything on the timeline")
    lines = episode_lines(await stored.speakers(project, heard))
    return "".join(f"{time}{words}\n" for time, words in written([(it.start, it.speaker, it.text) for it in lines]))
