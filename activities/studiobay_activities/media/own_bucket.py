"""The folder in S3 that holds the media store. Unlike a channel's or a source's, its outages are waited out."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from studiobay_activities.transfer.s3 import S3Folder, Watch, summary_of
from studiobay_engine.files.checking import CheckedFile
from studiobay_engine.store.outages import Outage, outwait

if TYPE_CHECKING:
    from obstore import ObjectMeta

_OUR_FAULT = re.compile(r"status code: 4(?!08|29)")


class OwnBucket(S3Folder):
    retries = 2
    """Few, so that a status soon says what it waits for."""

    async def head(self, name: str) -> "ObjectMeta | None":
        return await outwait(partial(super().head, name))

    async def download(self, name: str, to: BinaryIO) -> Mapping[str, str]:
        start, download = to.tell(), super().download

        async def from_the_start() -> Mapping[str, str]:
            to.truncate(to.seek(start))
            return await download(name, to)

        return await outwait(from_the_start)

    async def upload(
        self, name: str, content: CheckedFile, watch: Watch | None = None, metadata: Mapping[str, str] | None = None
    ) -> str | None:
        return await outwait(partial(super().upload, name, content, watch, metadata))

    async def touch(self, name: str) -> None:
        await outwait(partial(super().touch, name))

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        from obstore.exceptions import GenericError

        try:
            with super()._explaining_faults():
                yield
        except GenericError as error:
            if _OUR_FAULT.search(str(error)):
                raise
            raise Outage("The media store", summary_of(error)) from error
