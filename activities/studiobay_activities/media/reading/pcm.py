"""The form of all sound between decoding and encoding: 16-bit stereo with no header."""

SAMPLE_RATE = 48_000
SAMPLE_BYTES = 4
FULL_SCALE = 32768


def raw_at(rate: int) -> tuple[str, ...]:
    """ffmpeg's options for it."""
    return ("-f", "s16le", "-ar", str(rate), "-ac", "2")


RAW = raw_at(SAMPLE_RATE)
