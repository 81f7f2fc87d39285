"""The tools of picture and sound on a bench, called by name: `await studio.trim_clip(clip="a", end=2)`."""

from functools import partial

from studiobay.acts.tool import toolbox
from studiobay.base.media import MediaRef
from studiobay.base.problems import parse
from studiobay.base.source import staged_source
from studiobay.video.clips import Asset, Clip, Picture
from studiobay.video.render import Render
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.lettering.settings import StyleSettings
from studiobay_activities.tools.show_style import ShowStyle
from studiobay_activities.tools.studio import studio_tools
from studiobay_activities.tools.style_files import StyleFiles
from studiobay_activities.transfer.sources import Sources
from tests.support.context import Bench
from tests.support.footage import real_ffmpeg


class Studio(Bench):
    def __init__(self, folder, *, shared=None, cores=2, style=None):
        super().__init__(folder)
        self.ffmpeg = real_ffmpeg(cores)
        self.cache = Cache(folder / "cache", shared)
        self.sources = Sources(self.media, folder, ["."])
        self.set_up_with(style)

    def set_up_with(self, style):
        """As a worker is whose settings have that `[style]`."""
        show = style and ShowStyle.of(parse(StyleSettings, style), StyleFiles(self.sources, self.ffmpeg, self.cache))
        self.tools = toolbox(studio_tools(sources=self.sources, ffmpeg=self.ffmpeg, cache=self.cache, show=show))

    def __getattr__(self, tool):
        if tool not in self.tools:
            raise AttributeError(tool)
        return partial(self.do, self.tools[tool])

    async def bring(self, *files):
        """Ingest files from anywhere, as the command line does."""
        for file in files:
            await self.ingest(src=staged_source(await self.media.add(file), file.name))

    def imagine(self, name, *, seconds, rate=30, sound_tracks=1):
        """An asset with no file behind it."""
        picture = Picture(width=160, height=90, rate=rate) if rate or not sound_tracks else None
        traits = {"picture": picture, "sound_tracks": sound_tracks, "position": (len(self.cells),)}
        self.put(Asset(media=MediaRef(sha256="0" * 64), seconds=seconds, **traits), name)

    async def watch(self, **settings):
        """Render a draft, and give its file."""
        self.rendered = await self.render(**{"preset": "draft", "audio": "lossless", **settings})
        return self.media.file(self.project.get(Render).media)

    @property
    def cuts(self):
        return [(id, float(clip.start), float(clip.end)) for id, clip in self.project.all(Clip).items()]
