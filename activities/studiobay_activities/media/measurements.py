"""What `measure` finds. It is apart so that naming it does not load NumPy."""

from studiobay.base.media import MediaRef
from studiobay.base.model import Model

Spans = tuple[tuple[float, float], ...]


class Measurements(Model):
    seconds: float
    loudness_lufs: float | None
    """Null if the render is silent."""
    peak_db: float | None
    """In dB below full scale, as a negative number. Null if the render is silent."""
    silences: Spans
    """Those of a second or more: start and end, in the episode. Only the longest 40 are given, in order of time."""
    black: Spans
    """Stretches of black picture, given as `silences` are."""
    contact_sheet: MediaRef
    """A JPEG of frames in reading order."""
    contact_times: tuple[float, ...]
    """The times of those frames, in seconds of the episode."""
