"""Measures each piece of work at its usual size and at ten times that, and fails if it grows faster than its target.

python -m benchmarks.growth [WORDS]
"""

import argparse
import asyncio
import sys
import tempfile
from pathlib import Path

from benchmarks.growth import editing, stores


def measured(case, size):
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(case.measure(size, Path(folder)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="?", default="", help="only the cases whose name has this text")
    words, missed = parser.parse_args().words, False
    print("| Work | Usual size | There | At ten times | Ratio | Target |\n|---|---|---|---|---|---|")
    for case in (case for case in (*editing.CASES, *stores.CASES) if words in case.name):
        small, large = measured(case, case.usual), measured(case, 10 * case.usual)
        missed |= large / small > case.most
        figures = f"{small:.3g} {case.unit} | {large:.3g} {case.unit} | {large / small:.2f} ×"
        print(f"| {case.name} | {case.usual:,} | {figures} | {case.most:g} × |", flush=True)
    sys.exit(missed)


if __name__ == "__main__":
    main()
