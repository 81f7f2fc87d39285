"""The `[channels.NAME]` tables of the settings file."""

from collections.abc import Mapping

from pydantic import ConfigDict

from studiobay.base.model import Input, Json


class ChannelSettings(Input):
    """Any other key belongs to the kind, which checks it when the channel is opened."""

    model_config = ConfigDict(extra="allow")

    kind: str
    """`folder`, `s3`, `podcast`, `youtube`, or a kind that a plugin brings."""
    approvers: list[str] = []  # noqa: RUF012
    """Those in `[approvers]` whose yes counts for this channel. By default, all of them."""

    @property
    def options(self) -> Json:
        return {key.strip().lower(): value for key, value in (self.model_extra or {}).items()}


def with_built_in(settings: Mapping[str, ChannelSettings]) -> dict[str, ChannelSettings]:
    return {"local": ChannelSettings(kind="folder"), **settings}
