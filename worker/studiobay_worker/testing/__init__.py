"""For the tests of those who write tools. It needs no server, no worker and no pytest plugin."""

from studiobay_worker.testing._inverse import check_inverse
from studiobay_worker.testing._recorded import RecordedAct

__all__ = ["RecordedAct", "check_inverse"]
