"""Where a result's pictures are. Their bytes stay out of Temporal's history."""

from studiobay.base.media import PICTURE_TYPES, MediaStore
from studiobay.base.problems import Refusal
from studiobay.messages.toolbox import PictureLocations, PicturesRequest


async def locate_pictures(media: MediaStore, request: PicturesRequest) -> PictureLocations:
    for ref in request.pictures:
        if ref.suffix not in PICTURE_TYPES or not await media.is_stored(ref):
            raise Refusal(f"There is no picture {ref.filename}.", "Call the tool that made it again.")
    return PictureLocations(locations=tuple([await media.location(ref) for ref in request.pictures]))
