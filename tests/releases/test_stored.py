"""What each release stored still opens: its workflow histories replay, and its home works."""

import hashlib
import json
import tarfile
from functools import partial
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from studiobay_activities.store.database import FORMAT
from studiobay_worker.payloads import CONVERTER
from studiobay_worker.serving import WORKFLOWS
from tests.support.bay import clean_environment, command

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
HISTORIES = [history for folder in FORMATS for history in sorted(folder.glob("histories/*.json"))]

SANDBOX = SandboxedWorkflowRunner(
    restrictions=SandboxRestrictions.default.with_passthrough_modules(
        "studiobay", "pydantic", "pydantic_core", "annotated_types"
    )
)


async def replay(id, text):
    replayer = Replayer(workflows=WORKFLOWS, data_converter=CONVERTER, workflow_runner=SANDBOX, debug_mode=True)
    result = await replayer.replay_workflow(WorkflowHistory.from_json(id, text), raise_on_replay_failure=False)
    return result.replay_failure


def test_the_present_format_is_recorded():
    assert f"format-{FORMAT}" in [folder.name for folder in FORMATS]


@pytest.mark.parametrize("file", HISTORIES, ids=lambda file: f"{file.parents[1].name}-{file.stem}")
async def test_a_stored_history_replays(file):
    assert await replay(file.stem, file.read_text()) is None


async def test_a_history_that_the_code_would_not_make_fails_to_replay():
    text = (FORMATS[0] / "histories" / "waiting.json").read_text()

    assert "Nondeterminism" in str(await replay("waiting", text.replace('"trim_clip"', '"move_clip"')))


@pytest.mark.slow
@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
async def test_a_stored_home_opens_and_its_waiting_runs_go_on(folder, tmp_path):
    with tarfile.open(folder / "home.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    expected = json.loads((folder / "expected.json").read_text())
    studiobay = partial(command, "--json", env=clean_environment(STUDIOBAY_HOME=str(tmp_path)))

    assert (await studiobay("show", "p")).json["digest"] == expected["digest"]
    assert [[line["tool"], line["state"]] for line in (await studiobay("log", "p")).json] == expected["acts"]
    assert (await studiobay("approve", "waiting")).json["state"] == "completed"
    assert (await studiobay("reject", "reviewing")).json["state"] == "rejected"

    published = {hashlib.sha256(file.read_bytes()).hexdigest() for file in tmp_path.glob("published/**/*.mp4")}
    assert len(published) == 2
    assert expected["render"] in published
    assert (await studiobay("show", "agents")).json["digest"] == expected["aired"]
    assert (await studiobay("audit", "verify", "p", "--head", expected["audit_head"])).code == 0
