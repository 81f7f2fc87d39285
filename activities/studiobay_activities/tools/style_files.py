"""How the names and files of a style that is asked for become a cell, which holds copies of them."""

import asyncio
from dataclasses import dataclass

from studiobay.acts.project import Project
from studiobay.base.media import MediaStore
from studiobay.base.problems import Refusal
from studiobay.base.source import file_name, is_like_a_file
from studiobay.video.clips import Asset
from studiobay.video.style import FontFace, Logo, Style, Typeface
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.job import MediaJob, media_job
from studiobay_activities.media.lettering.font_file import contents_of, own_faces, refuse_unless_font
from studiobay_activities.media.lettering.font_names import Installed, typeface_named
from studiobay_activities.media.lettering.logo_file import logo_in
from studiobay_activities.media.lettering.settings import StyleSettings, is_default
from studiobay_activities.media.lettering.typeface import FAMILY, bundled
from studiobay_activities.transfer.sources import Sources


def logo_asset(asked: StyleSettings) -> str | None:
    """The asset that it names as its logo, if it names no file."""
    return asked.logo if asked.logo and not (is_default(asked.logo) or is_like_a_file(asked.logo)) else None


@dataclass(frozen=True)
class StyleFiles:
    sources: Sources
    ffmpeg: Ffmpeg
    cache: Cache

    def check(self, asked: StyleSettings) -> None:
        """Refuse what can be known quickly to fail. Blocks."""
        for font in filter(None, (asked.font, asked.bold_font)):
            if not is_like_a_file(font):
                typeface_named(FAMILY if is_default(font) else font, self.ffmpeg)
            elif file := self.sources.check(font):
                refuse_unless_font(file, file_name(font))
        if asked.logo and is_like_a_file(asked.logo):
            self.sources.check(asked.logo)

    async def applied(self, asked: StyleSettings, style: Style, project: Project, media: MediaStore) -> Style:
        """`style`, with whatever is asked for in place of its own."""
        colours = asked.model_dump(include={"colour", "background", "accent"}, exclude_none=True)
        style = style.but(**{name: None if is_default(colour) else colour for name, colour in colours.items()})
        with media_job(self.ffmpeg, self.cache, media) as job:
            if asked.font:
                style = style.but(font=await self._typeface(job, asked.font))
            if asked.bold_font:
                style = style.but(font=await self._with_bold(job, style.font, asked.bold_font))
            if asked.font or asked.bold_font:
                await own_faces(job, style.font)
            if asked.logo:
                style = style.but(logo=await self._logo(job, asked.logo, project))
        if asked.watermark and not style.logo:
            raise Refusal("There is no logo for the watermark.", "Give `logo` too.")
        wanted = style.watermark if asked.watermark is None else asked.watermark
        return style.but(watermark=wanted and style.logo is not None)

    async def _typeface(self, job: MediaJob, font: str) -> Typeface | None:
        if is_default(font):
            return None
        if is_like_a_file(font):
            file = await self.sources.fetch(font)
            name, *indices = await asyncio.to_thread(contents_of, await job.media.path(file), file_name(font))
            regular, bold = (FontFace(media=file, index=index) for index in indices)
            return Typeface(name=name, regular=regular, bold=bold)
        name, faces = await asyncio.to_thread(typeface_named, font, self.ffmpeg)
        if name == FAMILY:
            return None
        regular, bold = [await _stored(job.media, face) for face in faces]
        return Typeface(name=name, regular=regular, bold=bold)

    async def _with_bold(self, job: MediaJob, typeface: Typeface | None, font: str) -> Typeface:
        if typeface is None:
            raise Refusal("`bold_font` has no `font` to go with.", "Give `font` too, or in its place.")
        other = await self._typeface(job, font)
        return typeface.model_copy(update={"bold": other.bold if other else typeface.regular})

    async def _logo(self, job: MediaJob, logo: str, project: Project) -> Logo | None:
        if is_default(logo):
            return None
        if is_like_a_file(logo):
            return await logo_in(job, await self.sources.fetch(logo), file_name(logo))
        if not (asset := project.get(Asset, logo)).is_still:
            raise Refusal(f"The logo `{logo}` is not a still picture.", "Name a still, or give a file.")
        return await logo_in(job, asset.media, logo)


async def _stored(media: MediaStore, face: str | Installed) -> FontFace:
    if isinstance(face, str):
        return FontFace(media=await media.add_bytes(bundled(face), ".ttf"))
    refuse_unless_font(face.file, face.file.name)
    return FontFace(media=await media.add(face.file), index=face.index_in_file)
