"""The input tokens of a scripted 30-turn edit, and of a producer's request, as Llama 3's tokenizer counts them.

python -m benchmarks.agent_tokens

The script makes the same calls whatever it is told, so the count can be taken on any commit.
"""

import asyncio
import json
import tempfile
from itertools import takewhile
from pathlib import Path

from llama_models.llama3.tokenizer import Tokenizer

from tests.support.bay import opened, step
from tests.support.models import ACCEPT, ScriptedModel, answer, call, loop
from tests.support.temporal_server import TemporalServer

SENTENCES, SECONDS_EACH = 24, 5
TOPICS = ("light", "water", "roots", "leaves", "sugar", "oxygen", "soil", "seeds")
CACHE_READ, CACHE_WRITE = 0.1, 1.25
"""Anthropic's prices, as shares of that of plain input."""


def sentence(number):
    return f"Point {number} is about {TOPICS[number % len(TOPICS)]} and why a plant needs it."


def subtitles():
    def clock(seconds):
        return f"00:{seconds // 60:02}:{seconds % 60:02},000"

    starts = enumerate(range(0, SENTENCES * SECONDS_EACH, SECONDS_EACH))
    return "".join(f"{n + 1}\n{clock(at)} --> {clock(at + 4)}\n{sentence(n)}\n\n" for n, at in starts)


def moves(on_demand):
    """An editor reads, cuts and checks. It reads the manual of a tool that is not listed before it calls it."""

    def cuts(*numbers):
        return [call("cut_text", text=sentence(number)) for number in numbers]

    def titles(*times):
        return [call("add_title", text=f"Part at {at}", at=at, seconds=3) for at in times]

    manuals = call("describe_tools", names=["chapters", "captions"]) if on_demand else call("read_regions")
    chapters = [{"at": at, "title": f"Part at {at}"} for at in (0, 20, 40)]
    timeline, transcript = call("read_timeline"), call("read_transcript")
    return [
        *(
            transcript,
            timeline,
            *cuts(1, 3, 5, 7),
            timeline,
            call("look", at=5, cut=True),
            *cuts(9, 11, 13),
            transcript,
        ),
        *(call("cut_range", start=0, end=0.5), timeline, *cuts(15, 17, 19), call("undo_edit"), timeline),
        *(*titles(0, 20, 40), manuals, call("chapters", chapters=chapters), call("captions"), transcript),
        *(call("look", at=[1, 21]), call("render"), call("measure_render"), "Done."),
    ]


def tokens(data):
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return len(Tokenizer.get_instance().encode(text, bos=False, eos=False))


def sizes(requests):
    """Of each request, and of the messages at its start that the one before it had too."""
    before = []
    for request in requests:
        parts = [request.body.get("tools", []), *request.body["messages"]]
        same = takewhile(lambda pair: pair[0] == pair[1], zip(before, parts, strict=False))
        yield sum(map(tokens, parts)), sum(tokens(part) for part, _ in same)
        before = parts


async def main(folder, address):
    with ScriptedModel() as model:
        async with opened(folder / "home", address, model.settings()) as bay:
            src = bay.footage(seconds=SENTENCES * SECONDS_EACH, rate=5)
            (bay.home / "inbox/a.srt").write_text(subtitles())
            script = []

            def worker(request):
                script.extend([] if script else moves("describe_tools" in request.tools))
                return script[len(model.asked("worker")) - 1]

            steps = [step("ingest", src="a.mp4"), step("transcribe", src="a.srt"), step("assemble"), loop()]
            model.script(producer=[answer(steps=steps)], worker=worker, reviewer=[ACCEPT])
            await bay.edit(sources=[src, "inbox/a.srt"], request="Keep the even points", budget_usd=10)
    asked = model.asked("worker")
    failed = {reply for request in asked for reply in request.replies if reply.startswith('{"error"')}
    assert not failed, failed
    total, cached = map(sum, zip(*sizes(asked), strict=True))
    print(f"tools: worker {tokens(asked[0].body['tools']):,}, producer {tokens(model.requests[0].body['tools']):,}")
    print(f"{len(asked)} turns: {total:,} input tokens, {cached / total:.0%} of them an unchanged prefix")
    print(f"at a cache's prices, as much as {cached * CACHE_READ + (total - cached) * CACHE_WRITE:,.0f} plain tokens")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, TemporalServer(Path(scratch)) as server:
        asyncio.run(main(Path(scratch), server.address))
