"""What must be known of a logo in order to place it, and to keep it from being lost in its background."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay.video.style import Logo
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.lettering.colours import luminance
from studiobay_activities.media.reading.footage import admitted, original

if TYPE_CHECKING:
    from PIL.Image import Image

_WITH_ALPHA = ("PNG", "WEBP", "GIF", "TIFF")
_LOOKED_AT = (128, 128)
_FEW = 0.15
"""Less of the edge than this may be of any colour."""


async def logo_in(job: MediaJob, media: MediaRef, name: str) -> Logo:
    hint = "Give a PNG, with a clear background if it has one, or a JPEG."
    if name.lower().endswith((".svg", ".pdf", ".eps", ".ai")):
        raise Refusal(f"The logo {name} is a drawing, which cannot be read.", hint)
    asset = (await admitted(job, media, name)).asset(media)
    if not (asset.is_still and asset.picture):
        raise Refusal(f"The logo {name} is not a still picture.", hint)
    image = await asyncio.to_thread(_with_clear_parts, await original(job, media, name))
    if image is None:
        return Logo(media=media, name=name, width=asset.picture.width, height=asset.picture.height)
    if (shown := image.getbbox()) is None:
        raise Refusal(f"The logo {name} is clear all over.", "Give a picture that shows something.")
    if shown != (0, 0, *image.size):
        # A logo is often saved on a much larger sheet, which would make it tiny.
        await asyncio.to_thread((image := image.crop(shown)).save, file := job.scratch(".png"))
        media = await job.media.add(file, move=True)
    edges = await asyncio.to_thread(_edge_colours, image)
    return Logo(media=media, name=name, width=image.width, height=image.height, edge_colours=edges)


def _with_clear_parts(file: Path) -> "Image | None":
    """Upright, in RGBA. None for a picture that is solid all over, and so brings its own background."""
    from PIL import Image, ImageOps

    with suppress(OSError, Image.DecompressionBombError), Image.open(file, formats=_WITH_ALPHA) as image:
        if image.has_transparency_data:
            upright = ImageOps.exif_transpose(image).convert("RGBA")
            return upright if any(upright.getchannel("A").histogram()[:128]) else None
    return None


def _edge_colours(image: "Image") -> tuple[str, ...]:
    import numpy as np

    (small := image.copy()).thumbnail(_LOOKED_AT)
    pixels = np.asarray(small)
    solid = pixels[..., 3] >= pixels[..., 3].max() / 2
    around = np.pad(solid, 1)
    inner = around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
    colours = sorted(("#" + pixel[:3].tobytes().hex() for pixel in pixels[solid & ~inner]), key=luminance)
    return colours[int(_FEW * len(colours))], colours[int((1 - _FEW) * len(colours))]
