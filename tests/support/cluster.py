"""Worker processes that share PostgreSQL and S3 but no folder, and a caller that has the keys to neither."""

import itertools
import os
import shlex
import shutil
from contextlib import asynccontextmanager
from urllib.request import ProxyHandler, build_opener

from tests.support.bay import eventually, opened


class Cluster:
    def __init__(self, caller, database_url, seaweed):
        self.caller = caller
        self.database_url = database_url
        self.url = seaweed.new_url()
        self._seaweed = seaweed
        self._prefix = self.url.rpartition("/")[2]
        self._homes = (caller.home.with_name(f"host{number}") for number in itertools.count(1))
        caller.env = {name: value for name, value in caller.env.items() if not name.startswith("AWS_")}

    def new_host(self, settings=""):
        """The variables of a machine with an empty home."""
        (home := next(self._homes)).mkdir()
        (home / "studiobay.toml").write_text(
            f'database_url = "{self.database_url}"\n'
            f'media_url = "{self.url}/media"\n'
            f'media_roots = ["{self.url}/inbox"]\n'
            f"{settings}\n"
            f'[channels.local]\nkind = "s3"\nurl = "{self.url}/published"\n'
        )
        return {"STUDIOBAY_HOME": str(home), **self._seaweed.environment}

    async def worker(self, *arguments, settings="", **variables):
        return await self.caller.worker_process(*arguments, **self.new_host(settings) | variables)

    def put(self, name, file):
        self._seaweed.bucket.put(f"{self._prefix}/{name}", file)
        return f"{self.url}/{name}"

    def files(self, folder):
        """Their content, by URL."""
        bucket, root = self._seaweed.bucket, self.url.removesuffix(self._prefix)
        names = [file["path"] for file in bucket.list(f"{self._prefix}/{folder}").collect()]
        return {root + name: bytes(bucket.get(name).bytes()) for name in names}


@asynccontextmanager
async def cluster_on(folder, temporal_server, postgres, seaweed):
    async with opened(folder / "caller", temporal_server.address, worker=False) as caller:
        yield Cluster(caller, postgres.new_database(), seaweed)


class HeldFfmpeg:
    """The real ffmpeg, behind a script that lets `allowed` chunks be encoded and holds the rest until `release`."""

    def __init__(self, folder, allowed=0):
        folder.mkdir()
        self.path = f"{folder}{os.pathsep}{os.environ['PATH']}"
        self._begun, self._released, self._allowed = folder / "begun", folder / "released", allowed
        self._begun.touch()
        begun, released, real = (shlex.quote(str(it)) for it in (self._begun, self._released, shutil.which("ffmpeg")))
        (folder / "ffprobe").symlink_to(shutil.which("ffprobe"))
        (folder / "ffmpeg").write_text(f"""#!/bin/sh
case "$*" in *stitchable*)
  echo >>{begun}
  [ "$(wc -l <{begun})" -le {allowed} ] || until [ -e {released} ]; do sleep 0.1; done
esac
exec {real} "$@"
""")
        (folder / "ffmpeg").chmod(0o755)

    async def holds(self, chunks=1):
        await eventually(lambda: len(self._begun.read_text()) >= self._allowed + chunks)

    def release(self):
        self._released.touch()


def download(url):
    with build_opener(ProxyHandler({})).open(url) as answer:
        return answer.read()
