"""What the render benchmarks share: a running `studiobay dev`, and the same edit made without StudioBay."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

STUDIOBAY = Path(sys.executable).with_name("studiobay")
FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-y")
CRF, SPEED = 20, "veryfast"
RENDER = {"preset": "720p", "crf": CRF, "speed": SPEED}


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


def one_command(source, cuts, to, *, drawn="null", levelled="loudnorm=I=-14:TP=-1.5,aresample=48000"):
    """As someone who knows ffmpeg would write it, with StudioBay's encoder settings and those filters."""
    inputs = [part for start, end in cuts for part in ("-ss", start, "-t", end - start, "-i", source)]
    streams = "".join(f"[{number}:v][{number}:a]" for number in range(len(cuts)))
    graph = f"{streams}concat=n={len(cuts)}:v=1:a=1[seen][heard];[seen]{drawn}[v];[heard]{levelled}[a]"
    picture = ["-map", "[v]", "-c:v", "libx264", "-preset", SPEED, "-crf", CRF]
    sound = ["-map", "[a]", "-ac", 2, "-c:a", "aac", "-aac_coder", "fast", "-b:a", "128k"]
    run(*FFMPEG, *inputs, "-filter_complex", graph, *picture, *sound, "-movflags", "+faststart", to)


class Home:
    def __init__(self, folder):
        self.folder = folder
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("TEMPORAL", "STUDIOBAY"))
        }
        self.environment = inherited | {"STUDIOBAY_HOME": str(folder)}

    def command(self, *arguments):
        return json.loads(run(STUDIOBAY, *arguments, "--json", env=self.environment))

    def run(self, *steps, project="episode"):
        """One whole `studiobay run` of those steps. Gives its status."""
        (plan := self.folder / "plan.json").write_text(json.dumps({"steps": steps}))
        return self.command("run", "--plan", plan, "--project", project)


@contextmanager
def dev(folder):
    folder.mkdir(exist_ok=True)
    home, log = Home(folder), folder / "dev.log"
    ports = zip(("--port", "--ui-port", "--web-port"), _free_ports(3), strict=True)
    command = [STUDIOBAY, "dev", *(f"{option}={port}" for option, port in ports)]
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=home.environment, stdout=output, stderr=output) as server,
    ):
        try:
            while "Ready" not in log.read_text():
                if server.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.1)
            yield home
        finally:
            server.terminate()


def _free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
