"""The filters that make any channel layout stereo. They keep no state, so ffmpeg may rebuild them when it changes."""

from pathlib import Path

from studiobay_activities.media.reading.streams import Sound

FLOAT = "f32le"
"""Sound stays float until its level is known, since it may go above full scale."""

_HIGHEST_RUMBLE_HZ = 120


def to_stereo(sound: Sound, rate: int) -> str:
    if has_loudspeakers(sound):
        # A downmix leaves out the subwoofer's channel. What is too high for a subwoofer was put there by mistake.
        mix = f"highpass=f={_HIGHEST_RUMBLE_HZ}:c=LFE,aresample={rate}:rematrix_maxval=1:lfe_mix_level=1"
    else:
        # The first channel of ambisonics is the sound from all around.
        channels = range(1 if sound.layout.startswith("ambisonic") else sound.channels)
        left, right = ("c0", "c1") if sound.channels == 2 else ["+".join(f"c{channel}" for channel in channels)] * 2
        mix = f"aformat=flt,pan=stereo|c0={left}|c1={right},aresample={rate}"
    return f"{mix},aformat=flt:{rate}:stereo"


def with_listing(decoded: Path, frames: Path) -> list[str]:
    """An output of float samples, with the `framecrc` listing that `placing.py` reads. Both are in ffmpeg's folder."""
    both = f"[f={FLOAT}:flush_packets=0]{decoded.name}|[f=framecrc:flush_packets=0]{frames.name}"
    return ["-c:a", f"pcm_{FLOAT}", "-f", "tee", both]


def has_loudspeakers(sound: Sound) -> bool:
    """Whether its channels are those of a usual layout. A field recorder's are one for each microphone."""
    if not sound.layout:
        return sound.channels <= 2
    return not any(word in sound.layout for word in ("channels", "ambisonic", "downmix", "binaural"))
