"""A recording's sound as plain samples, in which sample 0 is the asset's 0:00 and gaps are filled with silence."""

from fractions import Fraction
from pathlib import Path

from studiobay.media import MediaRef
from studiobay.problems import Refusal
from studiobay.spelling import counted
from studiobay_activities.media.probe import confined, footage
from studiobay_activities.media.workshop import Workshop

SAMPLE_RATE = 48_000
RAW = ("-f", "s16le", "-ar", str(SAMPLE_RATE), "-ac", "2")
"""The form of all sound between decoding and encoding."""

SAMPLE_BYTES = 4


async def samples(
    shop: Workshop, ref: MediaRef, name: str, track: int | None = None, speed: Fraction = Fraction(1)
) -> Path:
    """The whole track as `RAW`, played at `speed` with its pitch kept."""

    async def decode(to: Path) -> None:
        source = await footage(shop, ref, name)
        if (track or 1) > len(streams := source.probe.sound_streams):
            raise Refusal(f"{name} has {counted(len(streams), 'sound track')}.", f"It cannot play track {track}.")
        timed = f"asetpts=PTS-({source.probe.zero})/TB,aresample={SAMPLE_RATE}:async=1:min_hard_comp=0.02:first_pts=0"
        chosen = ("-map", f"0:{streams[(track or 1) - 1]}", "-af", timed, *RAW, to)
        await shop.ffmpeg.run(["-copyts", *confined(source.file), *chosen], about=name)

    async def stretch(to: Path) -> None:
        # Two equal stages, since one `atempo` goes no slower than half and skips sound beyond double.
        stages = [float(speed)] if 0.5 <= speed <= 2 else [float(speed) ** 0.5] * 2
        tempo = ",".join(f"atempo={stage:.12f}" for stage in stages)
        await shop.ffmpeg.run([*RAW, "-i", await samples(shop, ref, name, track), "-af", tempo, *RAW, to])

    return await shop.cached("samples/*.pcm", [ref.sha256, track, speed], decode if speed == 1 else stretch)


async def speech_wav(shop: Workshop, ref: MediaRef, name: str, track: int | None = None) -> Path:
    """The track as a 16 kHz mono WAV file, which is what speech recognisers take. It lasts as long as the workshop."""
    wav = shop.scratch(".wav")
    await shop.ffmpeg.run(
        [*RAW, "-i", await samples(shop, ref, name, track), "-ar", 16_000, "-ac", 1, "-bitexact", wav]
    )
    return wav
