"""A long episode in a real store, with every built-in tool at hand."""

import gc
import time
from contextlib import asynccontextmanager
from fractions import Fraction

from studiobay import Done, Effect, Footprint, Input, Plugin, Tool
from studiobay.acts.footprint import EVERYTHING
from studiobay.base.media import MediaRef
from studiobay.video.captions import Captions
from studiobay.video.chapters import Chapters, Mark
from studiobay.video.clips import Asset, Clip, Picture
from studiobay.video.cues import Cue, to_srt
from studiobay.video.sound import Narration
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import Transcribed, Transcript, Word
from studiobay.video.visuals import Overlay, Title
from studiobay_worker.settings import load_settings
from studiobay_worker.wiring import wire
from tests.support import footage

RATE = Fraction(10)
WORD = Fraction(1, 5)
PERIOD = 4 * WORD
"""Each has three words, which a clip keeps, and a gap. Every other fifth of a second is silent."""
SILENCES = {"min_silence": 0.15, "margin": 0, "threshold_db": -40}


class Seed(Tool[Input]):
    """Write the cells that a benchmark starts from."""

    name, effect, Args = "seed", Effect.EDIT, Input

    def __init__(self):
        self.cells = {}

    def footprint(self, args):
        return Footprint(writes=(EVERYTHING,))

    async def run(self, args, ctx):
        for key, text in self.cells.items():
            ctx.project.write(key, text)
        return Done("seeded")


class Episode:
    def __init__(self, home, engine, seed):
        self.home, self.engine, self._seed = home, engine, seed
        self.session = engine.session("p")

    async def call(self, tool, **args):
        reply = await self.session.call(tool, args)
        if reply.state == "waiting":
            reply = await self.engine.approve(next(iter(await self.engine.waiting())), by="benchmark")
        assert reply.state == "done", reply
        return reply

    async def put(self, cells):
        """Cells, by id and kind, in one act."""
        self._seed.cells = {cell.key(id): cell.to_text() for id, cell in cells}
        await self.call("seed")

    async def record(self, periods, *, real=False):
        """The asset `talk`, which is sound alone, and its transcript. Unless it is `real` it has no file."""
        if real:
            bursts = footage.sound(self.home / "bursts.wav", 4, f"{footage.TONE}*lt(mod(t,0.4),0.2)", ("-ar", 8000))
            footage.ffmpeg("-stream_loop", -1, "-i", bursts, "-t", float(periods * PERIOD), self.inbox("talk.wav"))
            await self.call("ingest", src="inbox/talk.wav")
        else:
            await self.put([("talk", imagined(0, periods * PERIOD, picture=None))])
        words = [
            Word(number * PERIOD + place * WORD, number * PERIOD + (place + 1) * WORD, text)
            for number in range(periods)
            for place, text in enumerate((" So", " um", f" w{number}."))
        ]
        ref = await self.engine.media.add_bytes(Transcript("en", words).to_bytes(), ".json")
        await self.put([("talk", Transcribed(media=ref, language="en", words=len(words))), ("", Captions())])

    async def cut(self, clips):
        ids = ["talk", *(f"talk-{number}" for number in range(2, clips + 1))]
        piece = Clip(asset="talk", start=0, end=0, rate=RATE, position=(), origin="talk")
        await self.put(
            (id, piece.but(start=number * PERIOD, end=number * PERIOD + 3 * WORD, position=(number, 0)))
            for number, id in enumerate(ids)
        )

    async def dress(self, count):
        """So many titles, overlays, narrations and chapters, evenly spread, and one overlay that covers every clip."""
        resolver = Timeline(project := await self.session.read()).resolver()
        logo = [] if project.find(Asset, "logo") else [("logo", imagined(1, 0, rate=None, sound_tracks=0))]
        times = [resolver.layout[len(resolver.layout) * number // count].starts for number in range(count)]

        def over(at, seconds=Fraction(1)):
            return {"at": at, "anchors": resolver.anchors_behind(at, seconds, lambda _: None)}

        whole = Overlay(asset="logo", start=0, end=resolver.footage_ends, **over(Fraction(0), resolver.footage_ends))
        marks = [Mark(**dict(resolver.anchor_at(at)), title=f"Part {number}") for number, at in enumerate(times)]
        cells = [*logo, ("whole", whole.but(place="top_right")), ("", Chapters(marks=marks))]
        for number, at in enumerate(times):
            title, narration = Title(text=f"Title {number}", seconds=1, **over(at)), Narration(text="Hi.", **over(at))
            cells += [
                (f"n{number}", cell) for cell in (title, narration, Overlay(asset="logo", start=0, end=1, **over(at)))
            ]
        await self.put(cells)

    def subtitles(self, cues, seconds=PERIOD):
        lines = (
            Cue(number * seconds, (number + 1) * seconds, "So um here are a few more words.") for number in range(cues)
        )
        self.inbox("talk.srt").write_text(to_srt(lines))
        return "inbox/talk.srt"

    def inbox(self, name):
        (self.home / "inbox").mkdir(exist_ok=True)
        return self.home / "inbox" / name


def imagined(number, seconds, *, picture=True, rate=RATE, sound_tracks=1):
    """An asset with no file behind it."""
    shown = Picture(width=160, height=90, rate=rate) if picture else None
    media = MediaRef(sha256=f"{number:064x}")
    return Asset(media=media, seconds=seconds, picture=shown, sound_tracks=sound_tracks, position=(number,))


@asynccontextmanager
async def episode(home, settings=""):
    (home / "studiobay.toml").write_text(settings)
    async with wire(load_settings(home), Plugin(tools=[seed := Seed()])).engine as engine:
        yield Episode(home, engine, seed)


async def cpu_seconds(work):
    """Of this process, with all its threads and none of its children."""
    gc.collect()
    began = time.process_time()
    await work
    return time.process_time() - began
