"""The files of a release, and their names for channels that keep files."""

import json
import re
import unicodedata

from studiobay.acts.tool import Context
from studiobay.base.media import MediaRef
from studiobay.base.model import digest
from studiobay.video.release import Release

_LONGEST_SLUG_BYTES = 120

_PUBLIC_OF_APPROVAL = ("verified", "gate", "digest", "audit_head")
"""Whoever sees the episode sees its receipt. So it names no person: the store knows who approved."""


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
        "version": 2,
        "project": ctx.project.name,
        "run": ctx.run,
        "entry": ctx.entry,
        "file": stem + release.media.suffix,
        "sidecars": list(files),
        **release.model_dump(mode="json", exclude={"visibility", "publish_at"}),
        "approval": {name: value for name, value in ctx.approval.items() if name in _PUBLIC_OF_APPROVAL},
    }
    text = json.dumps(receipt, indent=2, ensure_ascii=False) + "\n"
    return files | {f"{stem}.json": await ctx.media.add_bytes(text.encode(), ".json")}
