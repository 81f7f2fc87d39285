"""The programs that only the slow tests need. Run as a module, it fetches them ahead of time."""

import shutil
import subprocess
from pathlib import Path

from studiobay_worker.programs import fetch, locate


def weed():
    return shutil.which("weed") or fetch("seaweedfs >=4.18") / "weed"


def docker_compose():
    # Not from PATH, where the name often means the retired version 1.
    return fetch("docker-compose >=2") / "docker-compose"


def node_folder():
    """Where `node` and `npm` are. Debian's Node is too old for Temporal's client."""
    node = shutil.which("npm") and shutil.which("node")
    is_recent = (
        node and subprocess.run([node, "-e", "process.exit(+(parseInt(process.versions.node) < 20))"]).returncode == 0
    )
    return Path(node).parent if is_recent else fetch("nodejs >=22")


def postgres_folder():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else fetch("postgresql")


if __name__ == "__main__":
    print(locate("temporal"), weed(), docker_compose(), node_folder(), sep="\n")
