import numpy as np
import pytest

from studiobay.video.sound import Cleaning
from studiobay_activities.media.cleaning import steps
from studiobay_activities.media.job import media_job
from tests.support.studio import Studio


class Cleaner:
    """Runs the steps on arrays: one channel, or a column for each."""

    def __init__(self, job):
        self.job = job

    def file(self, sound):
        stereo = sound if sound.ndim == 2 else np.stack([sound, sound], axis=1)
        np.rint(stereo * 32768).clip(-32768, 32767).astype("<i2").tofile(file := self.job.scratch(".pcm"))
        return file

    async def cleaned(self, file, **parts):
        file = await steps.denoised(self.job, file, cleaning := Cleaning(**parts))
        return await steps.levelled(self.job, file) if cleaning.level else file

    async def __call__(self, sound, **parts):
        file = await self.cleaned(self.file(sound), **parts)
        stereo = np.fromfile(file, "<i2").reshape(-1, 2) / 32768
        assert len(stereo) == len(sound)
        return stereo if sound.ndim == 2 else stereo[:, 0]


@pytest.fixture
def clean(tmp_path):
    studio = Studio(tmp_path)
    with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
        yield Cleaner(job)
