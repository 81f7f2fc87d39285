"""A template's optional parameters."""

import pytest

from studiobay.base.problems import Refusal, parse
from studiobay.plans.outline import Outline
from studiobay.video.templates import BUILT_IN_TEMPLATES, Template

WEEKLY = {
    "parameters": {"song": "inbox/theme.mp3", "cut": "true"},
    "optional": ["song", "guest"],
    "steps": [
        {"If": "cut", "tool": "silence_cut"},
        {"kind": "plan", "steps": [{"if": "song", "tool": "ingest", "args": {"src": "${song}"}}]},
        {"tool": "add_title", "args": {"text": "With ${guest}", "subtitle": "${guest}"}},
    ],
}


def steps(template=WEEKLY, **given):
    return parse(Template, template).plan("p", [], given)["steps"]


@pytest.mark.parametrize("none", [None, "", " "])
def test_what_has_no_value_is_left_out(none):
    assert steps(song=none, cut="False") == [{"tool": "add_title", "args": {"text": "With "}}]


def test_what_has_a_value_or_a_default_is_put_in():
    assert steps(guest="${song}") == [
        {"tool": "silence_cut"},
        {"kind": "plan", "steps": [{"tool": "ingest", "args": {"src": "inbox/theme.mp3"}}]},
        {"tool": "add_title", "args": {"text": "With ${song}", "subtitle": "${song}"}},
    ]
    assert parse(Template, WEEKLY).file_parameters == {"song", "intro", "outro"}


def test_a_step_can_be_for_when_there_is_no_value():
    template = WEEKLY | {"steps": [{"if": "Not guest", "tool": "render"}]}
    assert (steps(template), steps(template, guest="A")) == ([{"tool": "render"}], [])


def test_a_misspelt_name_is_refused():
    with pytest.raises(Refusal, match=r"no parameter `gest`.*guest"):
        steps(gest="A")
    with pytest.raises(Refusal, match=r"`if: sog`.*song"):
        steps(WEEKLY | {"steps": [{"if": "sog", "tool": "render"}]})


@pytest.mark.parametrize("name", BUILT_IN_TEMPLATES)
def test_with_no_intro_or_outro_a_built_in_one_has_its_render_and_gate_where_they_were_released(name):
    plan = parse(Template, BUILT_IN_TEMPLATES[name]).plan("p", ["a.mp4"], {})
    ids = [node.id for node in Outline.of(plan).nodes]
    cut = "s2_plan" if name == "short" else "s2_silence_cut"
    assert ids == ["s0_ingest", "s1_assemble", cut, "s3_render", "s4_publish"]
    assert plan["steps"][1] == {"tool": "assemble", "args": {"style": name}}


def test_any_template_takes_an_intro_before_its_render_unless_it_has_its_own_use_for_the_name():
    own = {"steps": [{"tool": "assemble"}, {"kind": "plan", "steps": [{"tool": "Render"}]}, {"tool": "publish"}]}
    assert steps(own) == own["steps"]
    assert steps(own, intro="a.mp4") == [
        own["steps"][0],
        {"tool": "ingest", "args": {"src": "a.mp4"}},
        {"tool": "assemble", "args": {"assets": [], "intro": "a.mp4"}},
        *own["steps"][1:],
    ]
    assert steps(own | {"parameters": {"intro": "Hello"}}, intro="Hi") == own["steps"]
