"""Where a recording cuts from one shot to another."""

import numpy as np

from studiobay_activities.media.faces.sightings import Numbers

_LEAST_CHANGE = 3.0
_TIMES_THE_USUAL = 3.0


def shot_changes(changes: Numbers, rate: float) -> list[int]:
    """The first frame of each new shot: it differs from the last far more than the frames around it do."""
    reach, found = max(3, round(rate / 2)), []
    for frame in np.flatnonzero(changes > _LEAST_CHANGE).tolist():
        around = np.sort(changes[max(0, frame - reach) : frame + reach + 1])
        # Not their median, which repeated frames would bring to nothing. The largest two may both be cuts.
        if len(around) < 3 or changes[frame] > _TIMES_THE_USUAL * around[-3]:
            found.append(frame)
    return found
