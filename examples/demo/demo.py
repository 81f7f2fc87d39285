"""The main job from end to end, through the real command line: a gate, a no and its undo, then a yes.

    python examples/demo/demo.py [RECORDING...]

It works in a new folder under .demo, and publishes only there.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console

from studiobay import Refusal
from studiobay_worker.programs import locate

console = Console(highlight=False, markup=False, soft_wrap=True)


def make_footage(folder: Path) -> list[str]:
    """Two takes of nine seconds. In each, a tone stands in for speech, with a long pause in the middle."""
    takes = {"intro.mp4": ("testsrc2", 330), "lesson.mp4": ("smptehdbars", 440)}
    for name, (picture, pitch) in takes.items():
        sound = f"aevalsrc='0.3*sin(2*PI*{pitch}*t)*(1+0.5*sin(2*PI*3*t))*not(between(t,2.5,6.5))':s=48000"
        inputs = ["-f", "lavfi", "-i", f"{picture}=s=640x360:r=30", "-f", "lavfi", "-i", sound]
        output = ["-t", "9", "-preset", "veryfast", "-pix_fmt", "yuv420p", str(folder / name)]
        subprocess.run([locate("ffmpeg"), "-nostdin", "-v", "error", *inputs, *output], check=True)
    return [os.path.relpath(folder / name) for name in takes]


def say(text: str) -> None:
    console.print()
    console.rule(text, align="left")


def studiobay(*arguments: str) -> None:
    console.print(f"$ studiobay {shlex.join(arguments)}", style="bold")
    # With no terminal to ask at, `run` leaves the gate open for another command to answer.
    if subprocess.run([Path(sys.executable).with_name("studiobay"), *arguments], stdin=subprocess.DEVNULL).returncode:
        sys.exit("The demo stopped there.")


def main(files: list[str]) -> None:
    Path(".demo").mkdir(exist_ok=True)
    home = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M-"), dir=".demo")).absolute()
    for name in [name for name in os.environ if name.startswith(("STUDIOBAY_", "TEMPORAL_"))]:
        del os.environ[name]  # Never a real deployment.
    os.environ["STUDIOBAY_HOME"] = str(home)
    files = files or make_footage(home)

    say("1. Cut the silences, render, and wait for a person")
    studiobay("run", *files, "--project", "demo", "--id", "first-cut")

    say("2. Say no: every step is undone, last first")
    studiobay("reject", "first-cut")
    studiobay("log", "demo")

    say("3. Run it again: the render comes from the cache")
    studiobay("run", *files, "--project", "demo", "--id", "second-cut")

    say("4. Say yes: those exact bytes are published, once")
    studiobay("approve", "second-cut")
    studiobay("show", "demo")

    say("To look at these runs in the review page and Temporal's web UI")
    program = os.path.relpath(Path(sys.executable).with_name("studiobay"))
    console.print(f"STUDIOBAY_HOME={shlex.quote(os.path.relpath(home))} {shlex.quote(program)} dev")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except Refusal as refusal:
        sys.exit(str(refusal))
