"""Tools that make many cuts, or work over many clips or words. Each is a call through the engine, timed in CPU."""

from benchmarks.growth.case import Case
from benchmarks.growth.editing_rig import SILENCES, cpu_seconds, episode, imagined

_TRIES = 3


async def _quickest(episode, tool, args):
    """The least of a few, since a busy machine only ever adds."""
    times = []
    for _ in range(_TRIES):
        before = (await episode.session.read()).revision
        times.append(await cpu_seconds(episode.call(tool, **args)))
        if (await episode.session.read()).revision != before:
            await episode.session.undo()
    return min(times)


def over_clips(tool, *, what="", real=False, **args):
    """With a title, an overlay, a narration and a chapter to every ten clips."""

    async def measure(clips, folder):
        async with episode(folder) as it:
            await it.record(clips, real=real)
            await it.cut(clips)
            await it.dress(clips // 10)
            return await _quickest(it, tool, args)

    return Case(f"`{tool}`{what}, clips", 300, measure)


async def cut_one_clip(cuts, folder):
    async with episode(folder) as it:
        await it.record(cuts)
        await it.call("place_clip", asset="talk")
        return await _quickest(it, "cut_text", {"text": "um", "occurrence": "all"})


async def assemble(assets, folder):
    async with episode(folder) as it:
        await it.put((f"take{number}", imagined(number, 10)) for number in range(assets))
        return await _quickest(it, "assemble", {"assets": [f"take{number}" for number in range(assets)]})


async def import_subtitles(minutes, folder):
    async with episode(folder) as it:
        await it.put([("talk", imagined(0, minutes * 60))])  # With no file, so that any decoding would fail.
        return await _quickest(it, "transcribe", {"src": it.subtitles(minutes * 20, seconds=3)})


CASES = [
    Case("`cut_text` with `all` in one clip, cuts", 300, cut_one_clip),
    over_clips("cut_text", what=" with `all`", text="um", occurrence="all", margin=0),
    over_clips("cut_fillers", margin=0),
    over_clips("silence_cut", real=True, **SILENCES),
    Case("`assemble`, recordings", 100, assemble),
    over_clips("mix_audio", gain_db=3),
    over_clips("add_overlay", what=" over every clip", asset="logo", end="10:00:00"),
    over_clips("set_narration", text="Welcome.", at=1),
    over_clips("chapters"),
    over_clips("read_transcript"),
    over_clips("search_footage", query="so um"),
    over_clips("export", what=" of subtitles", to="a.srt"),
    over_clips("export", what=" of OTIO", to="a.otio"),
    Case("`transcribe` from an SRT file, minutes", 60, import_subtitles),
]
