"""`intro` and `outro`, as parameters of the built-in templates."""

import json
import re

import pytest

from studiobay.video.templates import BUILT_IN_TEMPLATES
from tests.support import footage
from tests.workflows.test_together import recorded


@pytest.fixture
async def bay(open_bay):
    """With `podcast` less its render, which would take most of the time."""
    bay, podcast = await open_bay(), BUILT_IN_TEMPLATES["podcast"]
    (bay.home / "templates").mkdir()
    (bay.home / "templates" / "quick.json").write_text(json.dumps(podcast | {"steps": podcast["steps"][:-2]}))
    footage.still(bay.home / "inbox" / "card.png")
    return bay


async def episode(bay, sources, existing=None, together=False, **parameters):
    await bay.edit(template="quick", sources=sources, parameters=parameters, existing=existing, together=together)
    return [clip.asset for clip in (await bay.client.show("p")).clips]


async def test_they_are_added_changed_and_kept_through_later_requests(bay):
    names = "intro.mp4", "b.mp4", "show/intro.mp4"
    first, second, jingle = (bay.footage(name, seconds, rate=5) for seconds, name in enumerate(names, 1))
    assert await episode(bay, [first]) == ["intro"]
    await bay.client.session("p").call("add_title", {"text": "An edit of my own"})

    both = {"intro": jingle, "outro": "inbox/card.png"}
    assert await episode(bay, [first], **both) == ["intro-2", "intro", "card"]
    digest = await bay.digest()
    await episode(bay, [first], **both), await episode(bay, [first])
    assert await bay.digest() == digest
    assert await episode(bay, [second], "append") == ["intro-2", "intro", "b", "card"]
    assert await episode(bay, [], intro="inbox/card.png") == ["card", "intro", "b", "card"]
    assert await episode(bay, [second], "replace", intro=jingle, outro=jingle) == ["intro", "b", "intro-2"]


async def test_they_are_no_members_of_a_take_and_no_backdrop(bay):
    jingle = bay.footage("jingle.mp4", 1, rate=5)
    clips = await episode(bay, recorded(bay), together=True, intro=jingle, outro="inbox/card.png")

    assert (clips[0], set(clips[1:-1]), clips[-1]) == ("jingle", {"take"}, "card")
    assert "backdrop" not in [cell.key for cell in (await bay.client.show("p")).others]


async def test_a_missing_one_is_refused_before_anything_runs(bay):
    status = await bay.run(sources=[bay.footage()], parameters={"intro": "inbox/gone.mp4"}, expect="refused")
    assert [problem.message for problem in status.problems] == ["There is no file inbox/gone.mp4."]


@pytest.mark.slow
async def test_the_command_line_takes_the_users_own_files(bay, tmp_path):
    footage.video(tmp_path / "talk.mp4", 1, rate=5), footage.still(tmp_path / "logo.png", "blue")
    given = ("--intro", "logo.png", "--set", "outro=inbox/card.png")

    ran = await bay.cli("run", "talk.mp4", "--template", "quick", *given, cwd=tmp_path)

    assert ran.code == 0, ran
    assert [clip.asset for clip in (await bay.client.show("talk")).clips] == ["logo", "talk", "card"]
    missing = await bay.cli("run", "talk.mp4", "--outro", "gone.png", "--json", cwd=tmp_path)
    assert re.fullmatch(r"There is no file .*gone\.png\.", missing.json["problems"][0]["message"])
