"""What the render benchmarks share: their options, running commands, and a home with `studiobay dev` or workers."""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

STUDIOBAY = Path(sys.executable).with_name("studiobay")
FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-y")
CRF, SPEED = 20, "veryfast"
ENCODED = {"crf": CRF, "speed": SPEED}
"""The default settings. A render that is given them encodes every frame."""


def options(description, minutes, cases):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=minutes, help="the length (default: %(default)s)")
    parser.add_argument("--footage", type=Path, metavar="FILE", help="a recording (default: a moving test pattern)")
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases, help="run only these")
    return parser


def run(*command, **options):
    ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
    if ran.returncode:
        sys.exit(f"{' '.join(map(str, command))}\n{ran.stdout}\n{ran.stderr}")
    return ran.stdout


def timed(job, *arguments):
    """The wall seconds that it takes, and its result."""
    began = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - began, result


def measured(case, job, *arguments):
    """The same, and it says so, since a table can be minutes away."""
    seconds, result = timed(job, *arguments)
    print(f"{case}: {seconds:.2f} s", file=sys.stderr, flush=True)
    return seconds, result


def installed(program, hint):
    """Beside this Python, or on the PATH."""
    found = shutil.which(program) or shutil.which(program, path=STUDIOBAY.parent)
    return found or sys.exit(f"{program} is not installed: {hint}")


def print_table(title, *rows):
    """The first row is the heading."""
    heading, *body = ("| " + " | ".join(row) + " |" for row in rows)
    print(title, "", heading, "|---" * len(rows[0]) + "|", *body, sep="\n")


def marked(figure, is_missed):
    return f"**{figure}**" if is_missed else figure


def probe(file):
    """The first stream of each kind."""
    streams = json.loads(run("ffprobe", "-v", "error", "-show_streams", "-of", "json", file))["streams"]
    return {stream["codec_type"]: stream for stream in reversed(streams)}


def step(tool, **args):
    return {"tool": tool, "args": args}


def placed(cuts, first=0):
    return [
        step("place_clip", asset="source", id=f"clip{number}", start=start, end=end)
        for number, (start, end) in enumerate(cuts, first)
    ]


def rendered(status):
    """The result of a run's `render` step."""
    return next(result for name, result in status["results"].items() if name.endswith("render"))


class Home:
    def __init__(self, folder, **variables):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        # An installed StudioBay has its bytecode, as its peers do, so a checkout must be let write it.
        dropped = ("TEMPORAL", "STUDIOBAY", "PYTHONDONTWRITEBYTECODE")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
        self.environment = inherited | {"STUDIOBAY_HOME": str(folder), **variables}

    def command(self, *arguments):
        return json.loads(run(STUDIOBAY, *arguments, "--json", env=self.environment))

    def run(self, *steps, project="episode"):
        """One whole `studiobay run` of those steps. Gives its status."""
        (plan := self.folder / "plan.json").write_text(json.dumps({"steps": steps}))
        return self.command("run", "--plan", plan, "--project", project)

    @contextmanager
    def serving(self, *command, ready):
        """A command that runs until it is stopped, from when it has printed `ready`."""
        with (
            tempfile.NamedTemporaryFile() as output,
            subprocess.Popen(list(map(str, command)), env=self.environment, stdout=output, stderr=output) as server,
        ):
            try:
                while ready not in (log := Path(output.name).read_text()):
                    if server.poll() is not None:
                        sys.exit(log)
                    time.sleep(0.1)
                yield
            finally:
                server.terminate()


@contextmanager
def dev(folder):
    home = Home(folder)
    ports = zip(("--port", "--ui-port", "--web-port"), _free_ports(3), strict=True)
    with home.serving(STUDIOBAY, "dev", *(f"{option}={port}" for option, port in ports), ready="Ready"):
        yield home


def _free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
