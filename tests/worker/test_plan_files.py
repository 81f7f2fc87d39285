import json

import pytest

from studiobay.base.problems import Refusal
from studiobay.plans.plan import Plan
from studiobay_worker.plan_files import read_plan, template_named

CLEAN = {"steps": [{"tool": "trim_clip", "args": {"clip": "no", "start": "1:30", "end": "010"}, "retries": 2}]}
YAML = "# a cut\nsteps:\n\n  - tool: trim_clip\n    args: {clip: no, start: 1:30, end: 010}\n    retries: 2\n"


def written(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plan.yaml", YAML),
        ("plan.yml", "\ufeff" + YAML.replace("\n", "\r\n")),
        ("plan.yaml", YAML.replace("\n", "\r")),
        ("plan.yaml", YAML.encode("utf-16")),
        ("plan.yaml", YAML.replace("steps", "Steps").replace("tool:", "TOOL:")),
        ("plan.txt", json.dumps(CLEAN)),
        ("PLAN.JSON", "\ufeff" + json.dumps(CLEAN, indent="\t").replace("\n", "\r\n")),
        ("plan.json", json.dumps(CLEAN).encode("utf-16")),
    ],
)
def test_a_file_as_people_save_it_is_the_clean_plan(tmp_path, name, content):
    assert Plan.model_validate(read_plan(written(tmp_path, name, content))) == Plan.model_validate(CLEAN)


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
MERGES = "".join(f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("plan.json", '{"steps": [,]}', "line 1 column 12"),
        ("plan.json", '{"steps": [], "steps": []}', "`steps` is given twice"),
        ("plan.json", '{"steps": [NaN]}', "not valid JSON"),
        ("plan.json", '{"request": "\\ud800"}', "not valid JSON"),
        ("plan.json", "[" * 100_000, "too deep"),
        ("plan.yaml", "steps:\n\t- tool: render", r"line 2.*'\\t- tool"),
        ("plan.yaml", "steps: []\nsteps: []", "`steps` is given twice"),
        ("plan.yaml", "steps: !!python/object/apply:print []", "not valid YAML"),
        ("plan.yaml", "request: café".encode("latin-1"), "UTF-8"),
        ("plan.yaml", "", "holds no plan"),
        ("plan.yaml", "steps: &again [*again]", "too deep"),
        ("plan.yaml", LAUGHS, "larger than 512 KB"),
        ("plan.yaml", "a0: &a0 {x: y}\n" + MERGES, "larger than 512 KB"),
        ("plan.yaml", "steps:\n" + "- {tool: render, args: {}}\n" * 35_000, "larger than 512 KB"),
        ("plan.json", json.dumps({"steps": [{"tool": "render"}] * 35_000}), "larger than 512 KB"),
        ("plan.yaml", "steps: " + "[" * 500, "too deep"),
        ("plan.yaml", "steps: " + "[" * 100_000, "too deep|nesting depth"),
        ("plan.yaml", "a0: &a0 []\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 99)), "too deep"),
        ("plan.json", '{"version": ' + "9" * 5000 + "}", "more than 100 digits"),
        ("plan.json", '{"version": ' + "9" * 500 + "}", "more than 100 digits"),
        ("plan.yaml", "version: !!int 0x" + "f" * 5000, "more than 100 digits"),
        ("plan.yaml", "version: !!bool maybe", "not what its `!!` tag says"),
        ("plan.yaml", "version: !!timestamp soon", "not what its `!!` tag says"),
        ("plan.yaml", "#" * 3_000_000, "larger than 512 KB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(Refusal, match=cause):
        read_plan(written(tmp_path, name, content))


def test_a_users_template_comes_before_the_built_in_one(tmp_path):
    written(tmp_path, "Lesson.YAML", "steps: [{tool: render}]")

    assert template_named(tmp_path, "lesson").steps == [{"tool": "render"}]
    with pytest.raises(Refusal, match="Did you mean `podcast`"):
        template_named(tmp_path, "podcats")


def test_a_key_may_override_one_that_is_merged_in(tmp_path):
    text = "steps:\n- &a {tool: a, retries: 1}\n- &b {<<: *a, tool: b}\n- {<<: *b, tool: c}"
    assert read_plan(written(tmp_path, "plan.yaml", text))["steps"] == [{"tool": it, "retries": "1"} for it in "abc"]


def test_a_colour_that_yaml_takes_for_a_comment_is_named_as_the_cause(tmp_path):
    with pytest.raises(Refusal, match='in quotes: "#14213d"'):
        read_plan(written(tmp_path, "plan.yaml", "steps:\n  - {tool: set_style, args: {colour: #14213d}}\n"))
