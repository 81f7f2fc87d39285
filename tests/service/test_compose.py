"""No container is started here. The file is read by the real docker-compose, and its settings are given to a worker."""

import json
import re
import secrets
import subprocess
from pathlib import Path

import pytest

from tests.support import footage
from tests.support.bay import clean_environment
from tests.support.cluster import download
from tests.support.fetch import docker_compose

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def services(seaweed):
    keys = seaweed.environment
    env = clean_environment(S3_ACCESS_KEY=keys["AWS_ACCESS_KEY_ID"], S3_SECRET_KEY=keys["AWS_SECRET_ACCESS_KEY"])
    printed = subprocess.check_output([docker_compose(), "config", "--format", "json"], cwd=ROOT, env=env)
    return json.loads(printed)["services"]


def test_images_are_pinned_ports_are_on_loopback_and_what_stays_up_has_a_health_check(services):
    for name, service in services.items():
        assert "build" in service or re.search(r":\d+\.\d+", service["image"]), name
        assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}, name
        assert ("healthcheck" in service) == ("restart" in service), name
        assert all(Path(it["source"]).exists() for it in service.get("volumes", ()) if it["type"] == "bind"), name
    assert not {"ports", "container_name"} & services["worker"].keys()  # Either would stop it from scaling.


async def test_a_worker_with_the_files_settings_does_the_main_job_on_a_new_bucket(
    services, open_bay, postgres, seaweed, tmp_path
):
    caller, worker = await open_bay(worker=False), services["worker"]
    caller.env = {name: value for name, value in caller.env.items() if not name.startswith("AWS_")}
    here = {
        "temporal:7233": caller.env["TEMPORAL_ADDRESS"],
        "postgres:5432/studiobay": postgres.new_database().partition("@")[2],
        "http://s3:8333": seaweed.endpoint,
        "http://127.0.0.1:8333": seaweed.endpoint,
        "s3://studiobay/": f"s3://new-{secrets.token_hex(4)}/",
    }

    def moved(text):
        return re.sub("|".join(map(re.escape, here)), lambda found: here[found[0]], text)

    (home := tmp_path / "container").mkdir()
    (home / "studiobay.toml").write_text(moved(Path(worker["volumes"][0]["source"]).read_text()))
    variables = {name: moved(value) for name, value in worker["environment"].items()} | {"STUDIOBAY_HOME": str(home)}
    assert not re.search(r"(temporal|postgres|s3):\d", str(variables)), "An address was not moved to this test's server"
    await caller.worker_process(*worker["command"][1:], **variables)

    done = (await caller.cli("run", footage.talk(tmp_path / "a.mp4", rate=10), "--yes", "--json")).json

    assert done["state"] == "completed", done
    assert done["publications"][0]["url"].startswith(moved("s3://studiobay/published/"))
    assert download(done["render"]["path"])[4:8] == b"ftyp"
    assert (await caller.cli(*worker["healthcheck"]["test"][2:], **variables)).code == 0
    assert (await caller.cli(*services["web"]["command"], "--help")).code == 0
