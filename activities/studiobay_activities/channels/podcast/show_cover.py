"""The show's cover, in a form that directories take: an RGB JPEG, square, of 1400 to 3000 pixels."""

import io
from pathlib import Path

from studiobay.base.problems import Refusal

_SMALLEST, _LARGEST = 1400, 3000


def show_cover(file: Path) -> bytes:
    """Blocks. A picture of another shape is shown whole, between bars."""
    from PIL import Image, ImageOps

    try:
        with Image.open(file, formats=("JPEG", "PNG", "WEBP")) as opened:
            # A profile for grey or CMYK would be wrong for what comes out.
            profile = opened.info.get("icc_profile") if opened.mode in ("RGB", "RGBA", "P") else None
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        why = getattr(error, "strerror", None) or "it is not a whole JPEG, PNG or WebP picture"
        hint = "Mend the channel's `cover`. A relative path starts in the home, and every worker needs the file."
        raise Refusal(f"The show's cover, {file}, cannot be read ({why}).", hint) from None
    opaque = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    side = min(max(*picture.size, _SMALLEST), _LARGEST)
    square = ImageOps.pad(opaque, (side, side), Image.Resampling.LANCZOS, "black")
    square.save(jpeg := io.BytesIO(), "JPEG", quality=90, icc_profile=profile)
    return jpeg.getvalue()
