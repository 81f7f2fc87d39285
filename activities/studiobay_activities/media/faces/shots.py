"""Where a recording cuts from one shot to another."""

import numpy as np

from studiobay_activities.media.faces.sightings import Numbers

_LEAST_CHANGE = 3.0
_TIMES_THE_USUAL = 3.0


def shot_changes(changes: Numbers, rate: float) -> list[int]:
    """The first frame of each new shot: it differs from the last far more than the frames around it do."""
    reach, found = round(rate), []
    for frame in np.flatnonzero(changes > _LEAST_CHANGE).tolist():
        sides = changes[max(0, frame - reach) : frame], changes[frame + 1 : frame + 1 + reach]
        # Not a side's median, which repeated frames would bring to nothing, nor its largest, which may be a cut too.
        usual = [np.sort(side)[-2] for side in sides if len(side) > 1]
        if changes[frame] > _TIMES_THE_USUAL * np.mean(usual or 0):
            found.append(frame)
    return found
