"""What must be known of a logo in order to place it, and to keep it from being lost in its background."""

import asyncio
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay.video.style import Logo
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.lettering.colours import luminance
from studiobay_activities.media.reading.footage import admitted, original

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
    edges = await asyncio.to_thread(_edge_colours, await original(job, media, name), name)
    return Logo(media=media, name=name, width=asset.picture.width, height=asset.picture.height, edge_colours=edges)


def _edge_colours(file: Path, name: str) -> tuple[str, ...]:
    import numpy as np
    from PIL import Image

    try:
        with Image.open(file, formats=("PNG", "WEBP", "GIF", "TIFF")) as image:
            if not image.has_transparency_data:
                return ()
            (small := image.convert("RGBA")).thumbnail(_LOOKED_AT)
    except (OSError, Image.DecompressionBombError):
        return ()
    pixels = np.asarray(small)
    if not pixels[..., 3].any():
        raise Refusal(f"The logo {name} is clear all over.", "Give a picture that shows something.")
    if (solid := pixels[..., 3] > pixels[..., 3].max() / 2).all():
        return ()
    around = np.pad(solid, 1)
    inner = around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
    colours = sorted(("#" + pixel[:3].tobytes().hex() for pixel in pixels[solid & ~inner]), key=luminance)
    return colours[int(_FEW * len(colours))], colours[int((1 - _FEW) * len(colours))]
