"""The record that something went out. It is outside every snapshot: no reversal takes it back."""

from typing import Literal

from studiobay.base.media import MediaRef
from studiobay.base.model import Model


class Publication(Model):
    channel: str
    url: str
    id: str = ""
    """The channel's own name for it."""
    title: str = ""
    visibility: str = ""
    """What the channel says it is, which may differ from what was asked."""
    state: Literal["live", "retracted", "removed"] = "live"
    media: MediaRef | None = None
    notes: tuple[str, ...] = ()
    """What did not go as asked, and whether only a part went out."""
    entry: int | None = None
    """The journal entry that published it. The store fills it in."""
    retracted_by: int | None = None
    """The journal entry that took it down."""
