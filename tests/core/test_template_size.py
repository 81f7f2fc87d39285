import pytest

from studiobay.base.problems import Refusal
from studiobay.video.templates import Template


def test_a_template_that_its_parameters_would_make_huge_is_refused_before_it_is_filled_in():
    template = Template(parameters={"a": "x" * 200_000}, steps=[{"tool": "add_title", "args": {"text": "${a}" * 9}}])
    with pytest.raises(Refusal, match="larger than 512 KB"):
        template.plan("p", [], {})
