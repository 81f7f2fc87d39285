"""A port names a piece of work and the types on either side of it, so that neither side imports the other."""

import re
from dataclasses import dataclass
from typing import Generic

from studiobay.base.paging import In, Out


@dataclass(frozen=True)
class Port(Generic[In, Out]):
    name: str
    takes: type[In]
    gives: type[Out]
    summary: str

    @property
    def activity(self) -> str:
        """The prefix keeps these apart from tools, each of which is an activity type of its own name."""
        return "studiobay." + re.sub(r"(?<=.)(?=[A-Z])", "_", self.name).lower()
