"""The guards as plain objects, with no Temporal."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studiobay.acts.authority import Authority, Budget
from studiobay.acts.footprint import Footprint
from studiobay.acts.foreseen import Foreseen
from studiobay.acts.guards import ALLOW, Proposal, Ruling, Verdict, judge
from studiobay.acts.project import Project
from studiobay.acts.rules import built_in_guards
from studiobay.acts.tool import Effect
from studiobay.base.problems import Refusal, parse
from studiobay.video.clips import Asset, Clip
from studiobay.video.mixdown import MIXDOWN
from studiobay.video.render import RENDER, Render
from studiobay.video.rules import Rules
from studiobay.video.timeline import Timeline

CALL = Proposal(
    step="s0_render",
    tool="render",
    effect=Effect.EDIT,
    args={},
    footprint=Footprint(),
    authority=Authority(),
    project=Project("p", 0, {}),
    cost=0,
    committed=lambda scope: 0,
)
AGENT = Authority(actor="worker")


def ruling(rules=None, **call):
    rules = parse(Rules, rules or {})
    return judge([*built_in_guards(rules), *rules.guards], replace(CALL, **call)).ruling


@dataclass
class Says:
    verdict: object

    def check(self, proposal):
        if isinstance(self.verdict, Exception):
            raise self.verdict
        return self.verdict


@pytest.mark.parametrize("strongest", Ruling)
def test_the_strongest_verdict_wins_in_any_order(strongest):
    for rulings in permutations(it for it in Ruling if it <= strongest):
        assert judge([Says(Verdict(it)) for it in rulings], CALL).ruling is strongest


@pytest.mark.parametrize("fault", [KeyError("x"), None, True, Verdict("allow")])
def test_a_guard_that_raises_or_gives_no_verdict_denies(fault):
    verdict = judge([Says(ALLOW), Says(fault)], CALL)
    assert verdict.ruling is Ruling.DENY
    assert "The guard Says failed" in verdict.reason


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.none() | st.sets(st.sampled_from("abcd")), max_size=5))
def test_delegation_can_only_narrow(envelopes):
    authority = Authority()
    for envelope in envelopes:
        authority = authority.narrowed(envelope=envelope)
    for tool in "abcd":
        in_all = all(envelope is None or tool in envelope for envelope in envelopes)
        assert ruling(tool=tool, authority=authority) is (Ruling.ALLOW if in_all else Ruling.DENY)


def test_the_settings_bound_every_envelope():
    asks_for_it = Authority(envelope=("render",))
    assert ruling({"tools": ["ingest"]}, authority=asks_for_it) is Ruling.DENY
    assert ruling({"tools": ["ingest", " Render"]}, authority=asks_for_it) is Ruling.ALLOW


def test_no_envelope_lets_an_agent_do_what_cannot_be_undone():
    call = {"tool": "publish", "effect": Effect.IRREVERSIBLE}
    assert ruling(**call, authority=AGENT.narrowed(envelope=["publish"])) is Ruling.DENY
    assert ruling(**call) is Ruling.ALLOW


@pytest.mark.parametrize(
    ("rules", "args", "expected"),
    [
        ({"channels": ["local"]}, {"channel": "youtube"}, Ruling.DENY),
        ({"channels": ["YouTube"]}, {"channel": "youtube"}, Ruling.ALLOW),
        ({"channels": []}, {"channel": "local"}, Ruling.DENY),
        ({"channels": []}, {}, Ruling.ALLOW),
        ({"visibility": ["private"]}, {"visibility": "public"}, Ruling.DENY),
        ({"visibility": ["Private"]}, {"visibility": "private"}, Ruling.ALLOW),
    ],
)
def test_arguments_are_held_to_the_settings(rules, args, expected):
    assert ruling(rules, args=args) is expected


def test_a_misspelt_visibility_in_the_rules_is_refused():
    with pytest.raises(Refusal, match="'private', 'unlisted' or 'public'"):
        parse(Rules, {"visibility": ["privat"]})


@pytest.mark.parametrize(("seconds", "expected"), [(600, Ruling.ALLOW), (600.04, Ruling.DENY)])
@pytest.mark.parametrize("delivered", [RENDER, MIXDOWN])
def test_an_episode_may_be_as_long_as_the_limit_and_no_longer(seconds, expected, delivered):
    clip = Clip(asset="a", start=0, end=Fraction(str(seconds)), rate=25, position=(0,))
    call = {"project": Project("p", 0, {"clip/a": clip.to_text()}), "footprint": Footprint(needs=(delivered,))}
    assert ruling({"longest_episode": "10:00"}, **call) is expected


@pytest.mark.parametrize(
    ("look", "depends_on"),
    [
        (lambda project: Timeline(project).seconds, {"clip/*", "format", "*"}),
        (lambda project: project.all(Asset), {"asset/a", "*"}),
        (lambda project: project.find(Asset, "b"), {"*"}),
        (lambda project: project.find(Render), {"clip/*", "format", "asset/a", "render", "*"}),
        (lambda project: project.cells, {"clip/*", "format", "asset/a", "render", "*"}),
    ],
)
def test_before_the_run_a_guard_rules_only_on_what_no_earlier_step_writes(look, depends_on):
    guard = SimpleNamespace(check=lambda proposal: Verdict(Ruling.DENY, repr(look(proposal.project))))
    for written in "clip/*", "format", "asset/a", "render", "*":
        verdict = judge([guard], replace(CALL, project=Foreseen(CALL.project, [written])))
        assert verdict.ruling is (Ruling.ALLOW if written in depends_on else Ruling.DENY), written


def test_only_an_agent_is_stopped_from_repeating_itself():
    assert [ruling(authority=AGENT, repeats=n) for n in (2, 3)] == [Ruling.ALLOW, Ruling.DENY]
    assert ruling(repeats=100) is Ruling.ALLOW


def test_every_budget_around_a_call_counts_to_the_last_millionth():
    authority = Authority(budgets=(Budget(scope="", limit=100), Budget(scope="s0", limit=50)))
    for spent, room in ({"": 90, "s0": 0}, 10), ({"": 30, "s0": 30}, 20):
        assert ruling(authority=authority, committed=spent.get, cost=room) is Ruling.ALLOW
        assert ruling(authority=authority, committed=spent.get, cost=room + 1) is Ruling.HALT
