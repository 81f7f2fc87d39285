from pathlib import Path

import pytest
from drafts_service import running
from studiobay_drafts import CreateDraft

from studiobay_worker.testing import RecordedAct, check_inverse


@pytest.fixture
def drafts(monkeypatch):
    with running() as service:
        for name, value in service.environment.items():
            monkeypatch.setenv(name, value)
        yield service.drafts


def test_the_inverse_is_exact(drafts):
    check_inverse(CreateDraft(), {"title": "Lesson 12"}, world=lambda: drafts)


def test_an_act_from_a_real_run_can_still_be_undone(drafts):
    act = RecordedAct.load(Path(__file__).with_name("recorded_act.json"))
    check_inverse(CreateDraft(), act, world=lambda: drafts)
