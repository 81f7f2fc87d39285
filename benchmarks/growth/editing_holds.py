"""The longest that each built-in tool keeps the event loop from other work, on a project of 3,000 clips.

python -m benchmarks.growth.editing_holds [CLIPS]

A hold is the time between two turns of the loop, or the process's CPU time in it if that is less, since then the
machine was busy with something else.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.growth.editing_rig import SILENCES, episode
from tests.support import footage
from tests.support.speech import speech_endpoint

TARGET_MS = 100


def calls(it, clips):
    """In an order in which each has something to do. Those that are marked are taken back, to keep the clips."""
    keep, undo = False, True
    return [
        ("read_timeline", {}, keep),
        ("read_transcript", {}, keep),
        ("search_footage", {"query": "so um"}, keep),
        ("cut_text", {"text": "um", "occurrence": "all", "margin": 0}, undo),
        ("cut_fillers", {"margin": 0}, undo),
        ("silence_cut", SILENCES, undo),
        ("transcribe", {"asset": "talk", "src": it.subtitles(clips)}, undo),
        ("clear_project", {}, undo),
        ("ingest", {"src": f"inbox/{footage.video(it.inbox('take.mp4')).name}"}, keep),
        ("assemble", {}, keep),
        ("place_clip", {"asset": "take", "before": "talk"}, keep),
        ("trim_clip", {"clip": "take", "end": 1}, keep),
        ("split_clip", {"clip": "take", "at": 0.5}, keep),
        ("move_clip", {"clip": "take", "before": "talk"}, keep),
        ("set_speed", {"clip": "take", "speed": 0.5}, keep),
        ("fade_clip", {"clip": "take", "fade_in": 0.2}, keep),
        ("remove_clip", {"clip": "take"}, keep),
        ("set_format", {"rate": 10}, keep),
        ("set_backdrop", {"asset": "logo"}, undo),
        ("add_title_card", {"text": "The end"}, keep),
        ("add_title", {"text": "Hello", "seconds": "1:00:00"}, undo),
        ("remove_title", {"title": "n0"}, keep),
        ("add_overlay", {"asset": "logo", "end": "1:00:00"}, undo),
        ("remove_overlay", {"overlay": "n0"}, keep),
        ("mix_audio", {"music": "take", "gain_db": 3}, keep),
        ("remove_music", {}, keep),
        ("set_narration", {"text": "Welcome.", "at": 1}, keep),
        ("narrate", {}, keep),
        ("captions", {"lines": 1}, keep),
        ("chapters", {}, keep),
        ("thumbnail", {"text": "Hello"}, keep),
        ("render", {"preset": "draft", "audio": "lossless"}, keep),
        ("measure_render", {}, keep),
        *(("export", {"to": f"a.{suffix}"}, keep) for suffix in ("mp4", "srt", "otio")),
        ("publish", {"channel": "local"}, keep),
        ("retract", {"how": "remove"}, keep),
        ("remove_thumbnail", {}, keep),
    ]


async def longest_hold_ms(work):
    task, longest = asyncio.ensure_future(work), 0
    while not task.done():
        wall, cpu = time.perf_counter(), time.process_time()
        await asyncio.sleep(0.001)
        longest = max(longest, min(time.perf_counter() - wall, time.process_time() - cpu))
    await task
    return longest * 1000


async def measure(clips, folder, voice):
    async with episode(folder, f'[voices.test]\nbase_url = "{voice}"\nmodel = "tts"\nvoice = "a"') as it:
        await it.record(clips, real=True)
        await it.call("ingest", src=f"inbox/{footage.still(it.inbox('logo.png')).name}")
        await it.cut(clips)
        await it.dress(10)
        planned, holds = calls(it, clips), []
        # The agents' own tools only ask leave here: a workflow does their work.
        tools = {name for name, tool in it.engine.tools.items() if not tool.agents_only} - {"seed"}
        assert not (missed := tools - {tool for tool, _, _ in planned}), f"Add a call of {missed}."
        print("| Tool | Longest hold |\n|---|---|")
        for tool, args, undo in planned:
            holds.append(await longest_hold_ms(it.call(tool, **args)))
            print(f"| `{tool}` {args.get('to', '')} | {holds[-1]:.0f} ms |", flush=True)
            if undo:
                await it.session.undo()
        return max(holds)


def main():
    with tempfile.TemporaryDirectory() as folder, speech_endpoint() as voice:
        longest = asyncio.run(measure(int(sys.argv[1]) if sys.argv[1:] else 3000, Path(folder), voice.url))
    print(f"\nThe longest was {longest:.0f} ms, against a target of {TARGET_MS} ms.")
    sys.exit(longest >= TARGET_MS)


if __name__ == "__main__":
    main()
