"""Cleaning an asset. Each microphone of a take has its own noise and gain, and so is cleaned before they are mixed."""

from functools import partial
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay.video.clips import Member
from studiobay.video.sound import Cleaning
from studiobay_activities.media.cleaning.steps import denoised, levelled
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.decode import samples
from studiobay_activities.media.takes.mixing import take_in, write_mix


async def cleaned(job: MediaJob, ref: MediaRef, name: str, track: int | None, cleaning: Cleaning) -> Path:
    quieter = await without_noise(job, ref, name, track, cleaning)
    return await levelled(job, quieter) if cleaning.level else quieter


async def without_noise(job: MediaJob, ref: MediaRef, name: str, track: int | None, cleaning: Cleaning) -> Path:
    async def of_member(member: Member) -> Path:
        return await denoised(job, await samples(job, member.media, member.asset), cleaning)

    if take := await take_in(job, ref, name):
        mix = partial(write_mix, job, take, of_member, even=cleaning.level)
        return await job.cached("samples/*.pcm", ["denoised", ref.sha256, cleaning], mix)
    return await denoised(job, await samples(job, ref, name, track), cleaning)
