"""The captions that a render draws into the picture."""

from studiobay.acts.project import Project
from studiobay.base.media import MediaStore
from studiobay.video.captions import BurnedCaptions
from studiobay.video.cues import Cue
from studiobay_activities.speech.stored import episode_cues


async def burned_cues(project: Project, media: MediaStore) -> list[Cue]:
    """None unless they are asked for. It reads only cells that the timeline's digest covers."""
    burned = project.find(BurnedCaptions)
    return await episode_cues(project, media, burned) if burned else []
