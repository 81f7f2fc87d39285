"""How soon the commands that only read answer, beside a Python that does nothing but import their libraries.

python -m benchmarks.startup
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support import footage
from tests.support.bay import PROGRAM, clean_environment

ROUNDS = 9
TARGET_S = 1
PEER = [sys.executable, "-c", "import asyncio, sqlalchemy, typer; from pydantic import BaseModel"]
COMMANDS = ["--help", "show p", "log p"]


def seconds(arguments, env):
    began = time.perf_counter()
    subprocess.run(arguments, env=env, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def main():
    with tempfile.TemporaryDirectory() as folder:
        env = clean_environment(STUDIOBAY_HOME=folder)
        seconds([PROGRAM, "run", footage.talk(Path(folder) / "p.mp4")], env)
        lines = [PEER, *([PROGRAM, *command.split()] for command in COMMANDS)]
        rounds = [[seconds(line, env) for line in lines] for _ in range(ROUNDS)]
    peer, *ours = map(statistics.median, zip(*rounds, strict=True))
    print("| Measure | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for command, taken in zip(COMMANDS, ours, strict=True):
        print(f"| `studiobay {command}` | {taken:.2f} s | {peer:.2f} s | {taken / peer:.2f} | within {TARGET_S} s |")
    sys.exit(max(ours) > TARGET_S)


if __name__ == "__main__":
    main()
