"""The captions that a render draws into the picture."""

from studiobay.captions import BurnedCaptions
from studiobay.cues import Cue
from studiobay.media import MediaStore
from studiobay.project import Project
from studiobay_activities.speech.stored import episode_cues


async def burned_cues(project: Project, media: MediaStore) -> list[Cue]:
    """None unless they are asked for. It reads only cells that the timeline's digest covers."""
    burned = project.find(BurnedCaptions)
    return await episode_cues(project, media, burned) if burned else []
