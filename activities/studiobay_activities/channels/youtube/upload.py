"""Getting the bytes to YouTube so that they make one video.

`videos.insert` has no idempotency key. What stands in for one is the session, which makes a video once, when it gets
its last byte. So two facts are committed before they can matter: the session before its first byte, and `in_doubt`
before its last. A session is replaced only when it has expired and was never in doubt.
"""

import asyncio
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

from studiobay.acts.tool import Context
from studiobay.base.model import Json, digest
from studiobay.base.problems import Refusal
from studiobay.video.release import Release
from studiobay_activities.channels.youtube.api import YouTube
from studiobay_activities.channels.youtube.faults import OutOfQuota, Rejected, Unavailable
from studiobay_activities.channels.youtube.limits import category_id
from studiobay_activities.channels.youtube.options import YouTubeOptions
from studiobay_activities.channels.youtube.retries import Checkpoint, CheckpointRetry
from studiobay_engine.files.checking import CheckedFile

_EXPIRED = (404, 410)
_MOST_SESSIONS = 5
_CLOCK_SKEW = timedelta(minutes=5)
_NAME_PREFIX = "studiobay-"


class UploadCheckpoint(Checkpoint):
    session: str | None = None
    sessions: int = 0
    opened: datetime | None = None
    size: int = 0
    furthest: int = 0
    """The most that the session has held. It tells headway from an outage; where to go on is always asked."""
    in_doubt: bool = False
    """The last byte may have arrived."""
    video: str | None = None


def declarations(release: Release) -> Json:
    return {"selfDeclaredMadeForKids": release.made_for_kids, "containsSyntheticMedia": release.synthetic}


class Upload:
    def __init__(
        self,
        youtube: YouTube,
        release: Release,
        ctx: Context,
        retry: CheckpointRetry[UploadCheckpoint],
        options: YouTubeOptions,
    ) -> None:
        self._youtube = youtube
        self._release = release
        self._ctx = ctx
        self._retry = retry
        self._options = options
        self._open_files = ExitStack()
        self._content: CheckedFile | None = None
        # Only the video's owner sees this, so it marks the upload without touching what was approved.
        self._file_name = f"{_NAME_PREFIX}{digest([ctx.key, release.media.sha256])[:24]}{release.media.suffix}"

    @property
    def _saved(self) -> UploadCheckpoint:
        return self._retry.saved

    async def video(self) -> str:
        """The id of the one video, which is private."""
        with self._open_files:
            return await self._video()

    async def _video(self) -> str:
        while True:
            resumed = self._saved.session is not None
            session = self._saved.session or await self._open()
            try:
                return await self._send(session, await self._youtube.put(session, self._saved.size) if resumed else 0)
            except Rejected as rejection:
                if self._saved.in_doubt:
                    return await self._look_for_video(rejection)
                if rejection.status not in _EXPIRED or self._saved.sessions >= _MOST_SESSIONS:
                    raise
                await self._retry.save(session=None)

    async def _open(self) -> str:
        release = self._release
        size = (await self._checked()).size
        snippet: Json = {"title": release.title, "description": release.description, "tags": list(release.tags)}
        if release.category:
            snippet["categoryId"] = category_id(release.category)
        video = {"snippet": snippet, "status": {"privacyStatus": "private", **declarations(release)}}
        await self._ctx.confirm()
        opened = datetime.now(UTC)
        session = await self._youtube.open_session(video, size, self._file_name)
        sessions = self._saved.sessions + 1
        await self._retry.advanced(session=session, sessions=sessions, opened=opened, size=size, furthest=0)
        return session

    async def _send(self, session: str, held: int | str) -> str:
        size = self._saved.size
        while isinstance(held, int):
            if held >= size:
                raise Unavailable("it holds every byte but has made no video")
            if held > self._saved.furthest:
                await self._retry.advanced(furthest=held)
            self._ctx.progress(held / size, "uploading")
            start, held = held, await self._send_chunk(session, held)
            if isinstance(held, int) and held <= start:
                raise Unavailable("it kept nothing of a chunk")
        return held

    async def _send_chunk(self, session: str, start: int) -> int | str:
        size, was_in_doubt = self._saved.size, self._saved.in_doubt
        chunk = await asyncio.to_thread((await self._checked()).read, start, self._options.chunk_kib * 1024)
        await self._ctx.confirm()
        if start + len(chunk) < size:
            return await self._youtube.put(session, size, start, chunk)
        await self._retry.save(in_doubt=True)
        try:
            return await self._youtube.put(session, size, start, chunk)
        except (Rejected, OutOfQuota) as refusal:
            # A plain no settles this send. "No such session" does not say what became of the session.
            if not (isinstance(refusal, Rejected) and refusal.status in _EXPIRED):
                await self._retry.save(in_doubt=was_in_doubt)
            raise

    async def _checked(self) -> CheckedFile:
        """Checked whole before any of it goes, since a later attempt builds on what the session holds."""
        if self._content is None:
            ref = self._release.media
            self._content = self._open_files.enter_context(CheckedFile(await self._ctx.media.path(ref), ref))
            await asyncio.to_thread(self._content.check)
        return self._content

    async def _look_for_video(self, rejection: Rejected) -> str:
        """The session cannot say. Not finding the video proves nothing, so that never leads to another upload."""
        uploads = await self._youtube.latest_uploads()
        published = {publication.id for publication in await self._ctx.publications()}
        matches = [video for video in uploads if video.get("fileDetails", {}).get("fileName") == self._file_name] or [
            video for video in uploads if video["id"] not in published and self._resembles(video)
        ]
        if len(matches) == 1:
            return str(matches[0]["id"])
        await self._retry.wait_for("list the upload", self._options.settle_s)
        raise Refusal(f"{rejection} The channel's latest uploads do not settle it.")

    def _resembles(self, video: Json) -> bool:
        """For a video whose file name YouTube does not give. A title alone could be somebody else's private video."""
        snippet, file = video["snippet"], video.get("fileDetails", {})
        return (
            not file.get("fileName", "").startswith(_NAME_PREFIX)
            and str(file.get("fileSize")) == str(self._saved.size)
            and snippet.get("title") == self._release.title
            and self._saved.opened is not None
            and datetime.fromisoformat(snippet["publishedAt"]) >= self._saved.opened - _CLOCK_SKEW
        )
