"""The files of a release, and their names for channels that keep files."""

import asyncio
import json
import re
import unicodedata
from pathlib import Path

from studiobay.media import MediaRef
from studiobay.model import digest
from studiobay.problems import Refusal
from studiobay.release import Release
from studiobay.tool import Context
from studiobay_activities.staging import sha256_of

_LONGEST_SLUG_BYTES = 120


async def approved_file(ref: MediaRef, ctx: Context) -> Path:
    """The yes was for a hash, so the bytes are held to it before they go anywhere."""
    file = await ctx.media.path(ref)
    if await asyncio.to_thread(sha256_of, file) != ref.sha256:
        raise Refusal(f"{file} is damaged: it is not what was approved.", "Delete it, then render again.")
    return file


def episode_stem(release: Release, key: str) -> str:
    """`lesson-12-5f0c2a9e41`: the title for people, then a part that only this act has."""
    title = unicodedata.normalize("NFKC", release.title).lower()
    words = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in title).split()
    slug = "-".join(words).encode()[:_LONGEST_SLUG_BYTES].decode(errors="ignore").strip("-")
    return f"{slug or 'episode'}-{digest([key, release.media.sha256])[:10]}"


async def sidecars(release: Release, stem: str, ctx: Context) -> dict[str, MediaRef]:
    """What goes beside the video, by file name: captions, the thumbnail and a receipt."""
    files: dict[str, MediaRef] = {}
    if captions := release.captions:
        files[f"{stem}.{re.sub(r'[^A-Za-z0-9-]', '', captions.language) or 'und'}.vtt"] = captions.media
    if release.thumbnail:
        files[stem + release.thumbnail.suffix] = release.thumbnail
    receipt = {
        "version": 1,
        "project": ctx.project.name,
        "run": ctx.run,
        "entry": ctx.entry,
        "file": stem + release.media.suffix,
        "sidecars": list(files),
        **release.model_dump(mode="json"),
        "approval": ctx.approval,
    }
    text = json.dumps(receipt, indent=2, ensure_ascii=False) + "\n"
    return files | {f"{stem}.json": await ctx.media.add_bytes(text.encode(), ".json")}
