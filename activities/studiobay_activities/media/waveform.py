"""The level of a few seconds of an episode's sound, read by seeking: a render decodes each recording whole.

Levels are those of the recordings, with the clips' gains and fades. Cleaning, ducking and the loudness target are
worked out from whole recordings, and are left out.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from studiobay.base.media import MediaRef
from studiobay_activities.media.audio_layout import Voice
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.media.levels import BLOCK, Floats, gain_of
from studiobay_activities.media.mix_levels import faded
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.footage import Footage, footage
from studiobay_activities.media.reading.pcm import FULL_SCALE, SAMPLE_RATE
from studiobay_activities.media.reading.placing import write_placed
from studiobay_activities.media.reading.stereo import to_stereo, with_listing
from studiobay_activities.media.reading.streams import Sound
from studiobay_activities.media.takes.mixing import playing, take_in

Seconds = NDArray[np.float64]

_LEAD = 0.5
"""Seconds. A decoder's first frames after a seek are not whole, and a file's sound may lie ahead of its picture."""


async def peaks(job: MediaJob, voices: Sequence[Voice], names: Mapping[MediaRef, str], start: int, end: int) -> Floats:
    """The peak of each `BLOCK` between those samples of the episode, as a share of full scale."""
    middles = np.arange(start + BLOCK // 2, end, BLOCK)

    async def of_voice(voice: Voice) -> Floats:
        track, gain = voice.track, faded(middles, voice.start, voice.end, voice.fade_in, voice.fade_out)
        times = (middles[gain > 0] + voice.shift) * float(track.speed) / SAMPLE_RATE
        if times.size:
            gain[gain > 0] *= await _of_asset(job, track.media, names[track.media], track.number, times)
        return gain * gain_of(voice.gain_db)

    heard = await together(*(of_voice(voice) for voice in voices if voice.start < end and start < voice.end))
    return sum(heard, np.zeros(len(middles), np.float32))


async def _of_asset(job: MediaJob, ref: MediaRef, name: str, track: int | None, times: Seconds) -> Floats:
    """Of the loudest track or member, since several often hold the same sound."""
    found = np.zeros(len(times), np.float32)
    if take := await take_in(job, ref, name):
        for member in playing(take):
            spans = take.plays_during.get(member.recorder, [(0, member.ends * 1000)])
            edges, own = np.array(spans, float).ravel() / 1000, (times - float(member.offset)) * float(member.pace)
            plays = (edges.searchsorted(times, "right") % 2 == 1) & (own >= 0) & (own < float(member.seconds))
            if plays.any():
                found[plays] = np.maximum(
                    found[plays], await _of_asset(job, member.media, member.asset, None, own[plays])
                )
        return found
    source = await footage(job, ref, name)
    for sound in source.sounds[track - 1 : track] if track else source.sounds:
        for part in source.parts(sound) if sound.decodable else ():
            if part.speed and (plays := (part.at <= times) & (times < part.until)).any():
                stamps = part.start + (times[plays] - part.at) * part.speed
                found[plays] = np.maximum(found[plays], await _of_track(job, source, sound, stamps))
    return found


async def _of_track(job: MediaJob, source: Footage, sound: Sound, stamps: Seconds) -> Floats:
    """The peak from half a block before each of the file's timestamps to half a block before the next."""
    edges = np.append(stamps, stamps[-1] + BLOCK / SAMPLE_RATE) - BLOCK / 2 / SAMPLE_RATE
    first, lead = float(edges[0]), float(edges[0]) - _LEAD
    seek = ["-seek_timestamp", "1", "-noaccurate_seek", "-ss", f"{lead:.6f}"] if lead > sound.start else []
    read = confined(source.sound_source.file, source.sound_source.options)
    decoded, frames, placed = job.scratch(), job.scratch(), job.scratch()
    filters = f"{to_stereo(sound, SAMPLE_RATE)},atrim=end={edges[-1]:.6f}"
    output = ["-map", f"0:{sound.stream}", "-af", filters, *with_listing(decoded, frames)]
    await job.ffmpeg.run(["-copyts", *seek, *read, *output], about=source.name, cwd=job.folder)
    write_placed(decoded, frames, SAMPLE_RATE, first, placed)
    stereo = np.abs(np.fromfile(placed, "<i2").astype(np.float32)) / FULL_SCALE
    starts = 2 * np.rint((edges - first) * SAMPLE_RATE).astype(int)
    return np.maximum.reduceat(np.pad(stereo, (0, max(0, starts[-1] + 1 - len(stereo)))), starts)[:-1]
