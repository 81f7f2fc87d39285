"""Collecting garbage, and refusing what is past a limit. Times are this process's CPU."""

import json
import time
import tracemalloc
from functools import partial

from benchmarks.growth.case import Case
from studiobay import Cell, Done, Effect, Footprint, Input, MediaRef, Plugin, Refusal, Tool
from studiobay.messages.requests import CollectRequest
from studiobay_activities.projects.garbage import collect
from studiobay_worker.cli._inputs import RunInputs
from studiobay_worker.settings import load_settings
from studiobay_worker.wiring import wire


class Kept(Cell):
    kind = "kept"
    file: MediaRef


class Keep(Tool[Input]):
    name = "keep"
    effect = Effect.EDIT
    Args = Input
    file = None

    def footprint(self, args):
        return Footprint(writes=(Kept.key(),))

    async def run(self, args, ctx):
        ctx.project.put(Kept(file=self.file))
        return Done("kept a file")


class NoRuns:
    async def is_running(self, run):
        return False


async def collecting(projects, chain, strays, folder):
    """Each project keeps a file that names another, and so on for `chain` files."""
    services = wire(load_settings(folder), Plugin(tools=[keep := Keep()]))
    async with services.engine as engine:
        for project in range(projects):
            keep.file = await engine.media.add_bytes(b"first of %d" % project, ".txt")
            for _ in range(chain - 1):
                keep.file = await engine.media.add_bytes(keep.file.filename.encode(), ".txt")
            assert (await engine.session(f"p{project}").call("keep")).state == "done"
        for stray in range(strays):
            await engine.media.add_bytes(b"stray %d" % stray, ".mp4")
        began = time.process_time()
        report = await collect(services, NoRuns(), CollectRequest(dry_run=False, grace_hours=0))
        seconds = time.process_time() - began
    assert report.media_files == strays
    return seconds


async def projects_and_strays(size, folder):
    return await collecting(size, 1, 3 * size, folder)


async def files_in_a_chain(size, folder):
    return await collecting(1, size, 1, folder)


def yaml_plan(steps):
    return "steps:\n" + "  - tool: trim_clip\n    args: {clip: a, start: 1, end: 2}\n" * steps


def json_plan(steps):
    return json.dumps({"steps": [{"tool": "trim_clip", "args": {"clip": "a", "end": 2}}] * steps})


def merging_plan(levels):
    """Each level doubles the one before."""
    return "a0: &a0 {x: y}\n" + "".join(f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, levels))


def unknown_settings(keys):
    return "".join(f"media_root_{key} = 1\n" for key in range(keys))


def deep_setting(parts):
    return "a" + ".a" * parts + " = 1"


def refuse(file):
    try:
        load_settings(file.parent) if file.suffix == ".toml" else RunInputs([], file).read()
    except Refusal:
        return
    raise AssertionError(f"{file} was accepted")


async def refusing(name, text, size, folder):
    (file := folder / name).write_text(text(size))
    times = []
    while len(times) < 5 and sum(times) < 3:
        began = time.process_time()
        refuse(file)
        times.append(time.process_time() - began)
    return min(times)


async def memory_of_refusing(name, text, size, folder):
    (file := folder / name).write_text(text(size))
    tracemalloc.start()
    refuse(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


CASES = [
    Case("gc: projects, each with three files to free", 200, projects_and_strays),
    Case("gc: files that each name the next", 500, files_in_a_chain),
    Case("refusing a YAML plan: steps", 3500, partial(refusing, "plan.yaml", yaml_plan)),
    Case("memory in refusing a YAML plan: steps", 3500, partial(memory_of_refusing, "plan.yaml", yaml_plan), "MB"),
    Case("refusing a JSON plan: steps", 3500, partial(refusing, "plan.json", json_plan)),
    Case("refusing merges in YAML: levels", 20, partial(refusing, "plan.yaml", merging_plan)),
    Case("refusing settings: unknown keys", 1000, partial(refusing, "studiobay.toml", unknown_settings)),
    Case("refusing settings: parts of a key", 500, partial(refusing, "studiobay.toml", deep_setting)),
]
