"""The mix, encoded and with no tags yet. It is cached, so another title or cover encodes nothing."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay_activities.media.audio_layout import AudioLayout
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.levels import gain_of
from studiobay_activities.media.mastering import CEILING_DB
from studiobay_activities.media.mixer import Mixer, mixer_for
from studiobay_activities.media.reading.pcm import RAW, SAMPLE_BYTES

HIGHEST_PEAK_DB = -1.0
"""True peak, as Apple Podcasts and Spotify ask."""

_NEAR_ENOUGH_LU = 0.3
_MARGIN_DB = 0.3
_MOST_PASSES = 8
_METERS_FLOOR = -70


@dataclass(frozen=True)
class Codec:
    suffix: str
    options: tuple[str, ...]
    loses_db: float = 0


# At this bit rate LAME scales its input by 0.95. A constant rate lets players seek to a chapter exactly.
MP3 = Codec(".mp3", ("-c:a", "libmp3lame", "-b:a", "128k", "-id3v2_version", "0"), loses_db=0.45)
AAC = Codec(".m4a", ("-c:a", "aac", "-aac_coder", "fast", "-b:a", "128k", "-movie_timescale", "48000"))
FLAC = Codec(".flac", ("-c:a", "flac", "-frame_size", "4608", "-sample_fmt", "s16"))


@dataclass(frozen=True)
class Mix:
    job: MediaJob
    audio: AudioLayout
    names: Mapping[MediaRef, str]
    progress: Callable[[float, str], None]

    async def encoded(self, codec: Codec) -> Path:
        return await self.job.cached(f"sound/*{codec.suffix}", [self.audio, codec], lambda to: self._encode(codec, to))

    async def _encode(self, codec: Codec, to: Path) -> None:
        """A codec moves both loudness and peaks, so its output is measured, and made again if it is off.

        Speech takes one pass. Where none meets both aims, safe peaks come before loudness.
        """
        mixer = await mixer_for(self.job, self.audio, self.names)
        wanted, gain, ceiling = mixer.master.loudness, codec.loses_db, None
        attempt, best = self.job.scratch(codec.suffix), (math.inf, math.inf)
        for _ in range(_MOST_PASSES):
            output = ("-af", _levelling(gain, ceiling), *codec.options, "-bitexact")
            await self.job.ffmpeg.run([*RAW, "-i", "pipe:0", *output, attempt], feed=self._played(mixer))
            loudness, peak = await self._measured(attempt)
            # The meter reads nothing of silence, or of less than 0.4 s.
            missing = wanted - loudness if wanted is not None and loudness > _METERS_FLOOR else 0
            if (faults := (max(0, peak - HIGHEST_PEAK_DB), abs(missing))) < best:
                best = faults
                attempt.replace(to)
            if faults <= (0, _NEAR_ENOUGH_LU):
                return
            if (excess := peak + (missing if ceiling is None else 0) - HIGHEST_PEAK_DB) > 0:
                ceiling = (CEILING_DB + gain + missing if ceiling is None else ceiling) - excess - _MARGIN_DB
            gain += missing

    def _played(self, mixer: Mixer) -> Iterator[bytes]:
        done = 0
        for stretch in mixer.play(0, self.audio.length):
            self.progress(done / self.audio.length, "encoding the sound")
            done += len(stretch) // SAMPLE_BYTES
            yield stretch

    async def _measured(self, file: Path) -> tuple[float, float]:
        """Integrated loudness and true peak."""
        meter = ("-af", "ebur128=peak=true:framelog=verbose", "-f", "null", "-")
        summary = (await self.job.ffmpeg.run(["-i", file, *meter], log_level="info")).rpartition("Summary:")[2]
        loudness, peak = re.findall(r"\b(?:I|Peak):\s+(\S+)", summary)
        return float(loudness), float(peak)


def _levelling(gain_db: float, ceiling_db: float | None) -> str:
    gain = f"aformat=flt,volume={gain_db:.2f}dB"
    if ceiling_db is None:
        return gain
    return f"{gain},alimiter=limit={min(1, max(1 / 16, gain_of(ceiling_db))):.4f}:level=false:latency=true"
