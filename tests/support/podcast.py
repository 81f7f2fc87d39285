"""A studio that can deliver its sound, and the readers, none of them ours, of what it delivers."""

import io
import json
import subprocess

import mutagen
from PIL import Image

from studiobay_activities.channels.registry import open_channels
from studiobay_activities.channels.settings import ChannelSettings
from studiobay_activities.tools.chapters import SetChapters
from studiobay_activities.tools.delivery import delivery_tools
from tests.support import footage
from tests.support.studio import Studio

ODD = "Q&A <b>1</b> = \"é\" #2; 'x' %s 日本語 🎙 ]]> \\"


class SoundStudio(Studio):
    def __init__(self, home, **channels):
        super().__init__(home)
        self.home, self.exports = home, home / "exports"
        self.channels = open_channels({name: ChannelSettings(**table) for name, table in channels.items()}, home)
        tools = delivery_tools(
            channels=self.channels, export_roots=[self.exports], ffmpeg=self.ffmpeg, cache=self.cache
        )
        self.tools = {**self.tools, **{tool.name: tool for tool in (*tools, SetChapters())}}

    async def record(self, *files):
        """By default, three seconds of tone."""
        await self.bring(*files or [footage.sound(self.home / "talk.wav", 3)])
        await self.assemble(style="podcast")
        return self

    async def exported(self, name, **args):
        await self.export(to=name, **args)
        return self.exports / name


def probed(file):
    asked = ["ffprobe", "-v", "error", "-show_format", "-show_streams", "-show_chapters", "-of", "json", file]
    return json.loads(subprocess.check_output(asked))


def probed_chapters(file):
    return [(round(float(it["start_time"]), 3), it["tags"]["title"]) for it in probed(file)["chapters"]]


def tags_of(file):
    """The title, chapters and cover, as mutagen reads them."""
    read = mutagen.File(file)
    tags = read.tags
    if file.suffix == ".m4a":
        title, covers = tags["©nam"][0], tags.get("covr", [])
        chapters = [(round(it.start, 3), it.title) for it in read.chapters or ()]
    elif file.suffix == ".flac":
        title, covers = tags["title"][0], [it.data for it in read.pictures if it.type == 3]
        keys = sorted(key for key in tags.as_dict() if key.startswith("chapter") and key[-1].isdigit())
        chapters = [(_seconds(tags[key][0]), tags[f"{key}name"][0]) for key in keys]
    else:
        title, covers = str(tags["TIT2"]), [it.data for it in tags.getall("APIC") if it.type == 3]
        listed = (tags[f"CHAP:{id}"] for contents in tags.getall("CTOC") for id in contents.child_element_ids)
        chapters = [(it.start_time / 1000, str(it.sub_frames["TIT2"])) for it in listed]
    return title, chapters, Image.open(io.BytesIO(covers[0])) if covers else None


def colour_of(picture):
    """The strongest primary at its middle."""
    middle = picture.getpixel((picture.width // 2, picture.height // 2))
    return ("red", "green", "blue")[middle.index(max(middle))]


def _seconds(clock):
    hours, minutes, seconds = map(float, clock.split(":"))
    return hours * 3600 + minutes * 60 + seconds
