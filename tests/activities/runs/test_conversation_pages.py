"""Reading and pruning conversations, on rows such as a model's requests leave."""

import subprocess
import sys
import tarfile
from contextlib import closing
from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest

from studiobay.acts.calls import PLAN_RUN
from studiobay.base.model import digest
from studiobay.base.money import to_usd
from studiobay.base.redaction import Redactor
from studiobay.messages.conversation import ConversationRequest
from studiobay_activities.projects import pruning, references
from studiobay_activities.runs.conversation import read_conversation
from studiobay_engine.store import audit, runs, spend
from studiobay_engine.store.database import Store, create_project, now
from studiobay_engine.store.schema import exchanges

HOMES = sorted(Path(__file__).parents[2].glob("releases/format-*/home.tar.xz"))


class Recorder:
    def __init__(self, store, run="r", **state):
        self.store, self.run, self._numbers = store, run, count(1)
        with store.catalogue() as db:
            create_project(db, run, run)
            runs.add(db, runs.Run(run, PLAN_RUN, run, "", now() - timedelta(days=100), **state))

    def ask(self, role, said, after=None, *, step="s0", told="Go on.", metadata=None, answer=None, cost=10):
        id = f"{step}.request{next(self._numbers)}"
        key = digest([self.run, id, after])
        parts = [{"part_kind": "text", "content": said}] if isinstance(said, str) else said
        prompt = [{"part_kind": "user-prompt", "content": told}]
        pair = [{"instructions": f"Be the {role}.", "metadata": metadata, "parts": prompt}, {"parts": parts}]
        with self.store.writing(self.run) as tx:
            spend.reserve(tx, id, self.run, id, 500)
            if cost is not None:
                spend.settle(tx, id, cost)
            details = {"step": id, "tool": "model_request", "model": "m", "role": role, "cost": cost}
            audit.record(tx, "executed", self.run, "asked", **details, input_tokens=7, cached_tokens=5, output_tokens=2)
            row = {"key": key, "after": after, "run": self.run, "messages": pair, "answer": answer or {}}
            tx.db.execute(exchanges.insert(), row)
        return key

    def read(self, **asked):
        return read_conversation(self.store, ConversationRequest(run=self.run, **asked))

    def pages(self, **asked):
        pages = [self.read(**asked)]
        while pages[-1].next:
            pages.append(self.read(**asked, after=pages[-1].next))
        return pages


@pytest.fixture
def store(request, tmp_path):
    on_postgres = getattr(request, "param", None) == "postgres"
    url = request.getfixturevalue("postgres").new_database() if on_postgres else f"sqlite:///{tmp_path}/db"
    with closing(Store(url, Redactor(secrets=['a "quoted" secret']))) as store:
        store.migrate()
        yield store


on_both_stores = pytest.mark.parametrize(
    "store", ["sqlite", pytest.param("postgres", marks=pytest.mark.slow)], indirect=True
)


@on_both_stores
def test_conversations_that_interleave_are_told_apart_across_pages(store):
    run = Recorder(store)
    left, right = run.ask("worker", "l1", step="s0"), run.ask("worker", "r1", step="s1")
    run.ask("track_editor", "t2", run.ask("track_editor", "t1"))
    run.ask("worker", "l2", left)
    run.ask("worker", "r2", right, step="s1")
    run.ask("worker", "n2", run.ask("worker", "n1"))

    requests = [it for page in run.pages(limit=3) for it in page.requests]

    assert [it.answered[0].text for it in requests] == ["l1", "r1", "t1", "t2", "l2", "r2", "n1", "n2"]
    assert [it.conversation for it in requests] == [1, 2, 3, 3, 1, 2, 4, 4]
    assert [it.number for it in requests if it.told[0].kind == "instructions"] == [1, 2, 3, 7]
    assert [[it.number for it in page.requests] for page in run.pages(role="track_editor", limit=1)] == [[3], [4]]


def test_no_page_nears_temporals_limit_and_what_is_cut_is_counted(store):
    run, last = Recorder(store), None
    calls = [{"part_kind": "tool-call", "tool_name": "x" * 300, "args": "{}"}] * 5000
    for said in *["語" * 30_000] * 5, "語" * 900_000, calls:
        last = run.ask("worker", said, last)

    pages = run.pages()

    assert [len(page.requests) for page in pages] == [2, 2, 1, 1, 1]
    assert max(len(page.model_dump_json().encode()) for page in pages) < 510_000
    (long,), many = pages[3].requests[0].answered, pages[4].requests[0].answered
    assert (len(long.text) + long.left_out, many[-1].text) == (900_000, "(4,800 more parts)")


def test_the_totals_say_where_all_of_the_spend_went(store):
    run = Recorder(store)
    run.ask("worker", "b", run.ask("worker", "a"), cost=None)
    with store.writing("r") as tx:
        spend.reserve(tx, "lost", "r", "s0.request3", 300)
        audit.record(
            tx, "aborted", "r", "asked the reviewer in vain. No answer.", step="s0.request3", tool="model_request"
        )
        spend.reserve(tx, "voice", "r", "s0.s1_narrate", 4000)

    page = run.read()

    assert (page.requests[2].role, page.requests[2].problem) == ("reviewer", "No answer.")
    assert page.totals.rows() == [
        ("worker", "2 requests, 14 tokens in (10 cached), 4 out", "$0.00051 (estimated)"),
        ("unanswered", "1 failed attempt, and any that is under way or was lost", "$0.0003"),
        ("tools", "calls that have a price", "$0.004"),
        ("spent", "by the whole run", "$0.00481"),
    ]


def test_thinking_an_unusable_answer_and_shortening_show_and_secrets_do_not(store):
    run = Recorder(store)
    said = [
        {"part_kind": "thinking", "content": "Use sk-abcdefghijklmnopqrst."},
        {"part_kind": "tool-call", "tool_name": "t", "args": r'{"secret_key": "hunter2", "x": "a \"quoted\" secret"}'},
    ]
    unusable = {"unusable": {"message": "It was cut off."}}
    run.ask("worker", said, told="Mail ann@example.com", metadata={"shortening": {"turns": 2}}, answer=unusable)

    (request,) = run.read().requests

    assert (request.is_shortened, request.problem) == (True, "It was cut off.")
    assert [(part.kind, part.text) for part in (*request.told[1:], *request.answered)] == [
        ("prompt", "Mail [redacted]"),
        ("thinking", "Use [redacted]"),
        ("call", '{"secret_key":"[redacted]","x":"[redacted]"}'),
    ]


@on_both_stores
def test_only_runs_that_ended_long_enough_ago_are_pruned_and_a_shared_picture_stays(store):
    def ended(days):
        return {"state": "completed", "result": {"ended_at": (now() - timedelta(days=days)).isoformat()}}

    old, recent = Recorder(store, "old", **ended(40)), Recorder(store, "recent", **ended(20))
    for run, digit in (old, "a"), (old, "b"), (recent, "b"), (Recorder(store, "going"), "c"):
        run.ask("reviewer", f"Render {'d' * 64}", metadata={"image": {"sha256": digit * 64, "suffix": ".jpg"}})
    totals = old.read().totals

    with store.connection() as db:
        chosen = pruning.conversations_before(db, now() - timedelta(days=30))
        assert (list(chosen), references.conversation_pictures(db, chosen)) == (["old"], {"b" * 64, "c" * 64})
    pruning.prune(store, chosen)

    assert (old.read().is_pruned, old.read().requests, old.read().totals) == (True, [], totals)
    assert recent.read().requests[0].answered


@pytest.mark.parametrize("home", HOMES, ids=lambda home: home.parent.name)
def test_an_earlier_releases_conversations_are_read(home, tmp_path):
    with tarfile.open(home) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extract("studiobay.db", tmp_path)
    with closing(Store(f"sqlite:///{tmp_path}/studiobay.db")) as store:
        store.migrate()
        page = read_conversation(store, ConversationRequest(run="reviewing"))
        with store.connection() as db:
            spent = to_usd(spend.committed(db, "reviewing"))

    assert [it.role for it in page.requests] == ["producer", *["worker", "worker", "reviewer"] * 2]
    assert all(it.told and it.answered for it in page.requests)
    assert sum(total.cost_usd for total in page.totals.roles.values()) == pytest.approx(spent)


def test_reading_loads_no_model_library():
    program = "import sys, studiobay_activities.projects.reading; sys.exit('pydantic_ai' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
