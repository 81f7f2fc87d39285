"""A request that is corrected, or sent again, makes the episode that was meant."""

import asyncio
import json

import pytest

from studiobay import Clip
from studiobay_engine.store import cells
from tests.governance.kit import told
from tests.support import footage
from tests.support.bay import DRAFT, PUBLISH, step

QUICK = """
parameters: {title: Week, heading: Welcome}
steps:
  - {tool: assemble}
  - {tool: silence_cut}
  - {tool: add_title_card, args: {text: "${heading}", seconds: 1}}
  - {tool: render, args: {preset: draft, audio: lossless}}
  - {tool: publish, args: {channel: local, title: "${title}"}}
"""


@pytest.fixture
async def bay(open_bay):
    bay = await open_bay()
    (bay.home / "templates").mkdir()
    (bay.home / "templates" / "quick.yaml").write_text(QUICK)
    return bay


def take(bay, name="a.mp4", seconds=1):
    """Takes are told apart by their lengths."""
    return bay.footage(name, seconds, rate=5)


async def quick(bay, *sources, expect="waiting", **fields):
    return await bay.run(template="quick", sources=sources, expect=expect, **fields)


async def episode(bay, project="p"):
    return [(clip.asset or "card", clip.until - clip.at) for clip in (await bay.client.show(project)).clips]


async def assets(bay, project="p"):
    return [asset.name for asset in (await bay.client.show(project)).assets]


async def test_a_new_project_never_takes_a_name_that_is_in_use_even_in_a_race(bay):
    weeks = [take(bay, f"week{seconds}/take.mp4", seconds) for seconds in (1, 2, 3)]

    statuses = await asyncio.gather(
        *(quick(bay, src, project="take", new_project=True, id=f"r{at}") for at, src in enumerate(weeks))
    )

    assert sorted(status.project for status in statuses) == ["take", "take-2", "take-3"]
    assert [await episode(bay, status.project) for status in statuses] == [
        [("take", s), ("card", 1)] for s in (1, 2, 3)
    ]
    again = await quick(bay, weeks[2], project="take", new_project=True, id="r2")
    assert (again.project, again.gates) == (statuses[2].project, statuses[2].gates)


@pytest.mark.slow
async def test_the_command_line_names_a_new_project_each_week_and_replaces_or_appends_when_told(bay, tmp_path):
    one, two = (footage.video(tmp_path / f"week{s}" / "take.mp4", s, rate=5) for s in (1, 2))

    async def run(*arguments):
        return (await bay.cli("run", *arguments, "--template", "quick", "--json")).json

    assert [(await run(file))["project"] for file in (one, two)] == ["take", "take-2"]
    assert (await run(two, "-p", "take"))["state"] == "refused"
    assert (await run(two, "-p", "take", "--replace"))["render"]["seconds"] == 3
    assert (await run(one, "-p", "take", "--append"))["render"]["seconds"] == 4
    assert (await bay.cli("run", one, "--replace")).code == 2


async def test_the_same_request_after_an_expiry_makes_the_same_episode(bay):
    sources = take(bay), take(bay, "b.mp4", 2)
    first = await (await bay.start(template="quick", sources=sources, gate_timeout_s=0.1)).result()
    digest = await bay.digest()
    (bay.home / "inbox" / "b.mp4").rename(bay.home / "inbox" / "renamed.mp4")

    second = await quick(bay, sources[0], "inbox/renamed.mp4", parameters={"title": "Mended"})

    assert first.state == "expired"
    assert (second.render.sha256, await bay.digest()) == (first.render.sha256, digest)
    assert (await assets(bay), second.gates[0].subject["title"]) == (["a", "b"], "Mended")
    assert (await bay.decide(second, "reject")).state == "rejected"
    assert await bay.digest() == digest


async def test_a_file_that_is_given_twice_is_shown_twice_and_no_more_the_second_time(bay):
    sources = take(bay, "bumper.mp4"), take(bay, "a.mp4", 2), "inbox/bumper.mp4"

    for _ in range(2):
        await quick(bay, *sources)
        assert await episode(bay) == [("bumper", 1), ("a", 2), ("bumper-2", 1), ("card", 1)]


async def test_a_template_refuses_other_sources_for_an_episode(bay):
    a, b, c = take(bay), take(bay, "b.mp4", 2), take(bay, "c.mp4", 3)
    waiting = await quick(bay, a, b)
    digest = await bay.digest()

    for sources in [c], [a], [b, a], [a, b, c], [take(bay, "corrected/a.mp4", 4), b]:
        refused = await quick(bay, *sources, expect="refused")
        assert "--replace" in told(refused) and "--append" in told(refused)
        assert refused.render is None

    assert await bay.digest() == digest
    assert (await bay.decide(waiting)).state == "completed"


async def test_a_template_with_other_edits_starts_over_unless_someone_has_edited_since(bay):
    source, hello = take(bay), {"heading": "Hello"}
    await quick(bay, source)
    await quick(bay, source, parameters=hello, project="fresh")

    await quick(bay, source, parameters=hello)
    assert await bay.digest() == await bay.digest("fresh")

    await bay.edit(step("trim_clip", clip="a", end=0.6))
    for sources in [source], []:
        assert "--replace" in told(await quick(bay, *sources, expect="refused"))


async def test_a_template_keeps_its_outro_last_its_conditions_and_its_settings_for_appended_files(bay):
    steps = [
        step("ingest", src=take(bay, "outro.mp4", 3)),
        step("assemble"),
        step("add_title_card", text="Long", seconds=1) | {"when": {"fact": "seconds", "above": 4.5}},
        step("add_title_card", text="End", seconds=1),
        step("mix_audio", mute=True),
        DRAFT,
    ]
    (bay.home / "templates" / "own.json").write_text(json.dumps({"steps": steps}))
    await bay.edit(step("set_format", rate=30))

    for _ in range(2):
        await bay.edit(template="own", sources=[take(bay)])
        assert await episode(bay) == [("a", 1), ("outro", 3), ("card", 1)]
    await bay.edit(template="own", sources=[take(bay, "b.mp4", 2)], existing="append")

    assert [name for name, _ in await episode(bay)][:3] == ["a", "b", "outro"]
    with bay.store.reading("p") as tx:
        assert cells.project_at(tx).get(Clip, "b").muted


async def test_a_mended_plan_is_not_laid_over_the_first(bay):
    def plan(text):
        card = step("add_title_card", text=text, seconds=1)
        return step("ingest", src=take(bay)), step("place_clip", asset="a"), card, DRAFT, PUBLISH

    await bay.run(*plan("Helo"), expect="waiting")

    assert "--replace" in told(await bay.run(*plan("Hello"), expect="refused"))
    await bay.run(*plan("Hello"), existing="replace", expect="waiting")
    again = await bay.run(*plan("Hello"), expect="waiting")
    assert await episode(bay) == [("a", 1), ("card", 1)]
    rerun = await bay.run(project="fork", rerun={"run": again.run, "step": "s1_place_clip"}, expect="refused")
    assert "done already" in told(rerun)


async def test_a_mended_plan_with_no_files_says_how_to_take_the_first_back(bay):
    await bay.edit(step("ingest", src=take(bay)), step("assemble"))
    first = await bay.run(step("add_title", text="Helo"), DRAFT, PUBLISH, expect="waiting")
    mended = step("add_title", text="Hello"), DRAFT, PUBLISH

    assert f"studiobay undo p --run {first.run}" in told(await bay.run(*mended, expect="refused"))
    assert "no recordings" in told(await bay.run(*mended, existing="replace", expect="refused"))
    await bay.client.undo("p", run=first.run)
    await bay.run(*mended, expect="waiting")
    assert [cell.value["text"] for cell in (await bay.client.show("p")).others] == ["Hello"]


async def test_a_plan_that_is_used_as_a_template_refuses_other_files_and_unused_ones(bay):
    def plan(*sources):
        return *(step("ingest", src=src) for src in sources), step("assemble"), DRAFT, PUBLISH

    voice = bay.footage("voice.wav", 1, make=footage.sound)
    assert "voice.wav" in told(await bay.run(*plan(take(bay), voice), expect="refused"))
    await bay.run(*plan(take(bay)), expect="waiting")

    assert "--replace" in told(await bay.run(*plan(take(bay, "fixed.mp4", 2)), expect="refused"))


async def test_a_lesson_after_a_short_is_not_vertical(bay):
    await bay.edit(step("ingest", src=take(bay)), step("assemble", style="lesson"))
    digest = await bay.digest()

    await bay.edit(step("assemble", style="short"), step("assemble"))
    assert await bay.digest() != digest
    await bay.edit(step("assemble", style="lesson"))
    assert await bay.digest() == digest


async def test_a_refused_run_does_not_use_up_its_name(bay):
    await bay.run(sources=["inbox/gone.mp4"], project="take", new_project=True, expect="refused")

    assert (await quick(bay, take(bay), project="take", new_project=True)).project == "take"


async def test_a_plan_sets_its_setting_and_reads_its_captions_again(bay):
    def plan(loudness, words):
        (bay.home / "inbox" / "a.srt").write_text(f"1\n00:00:00,100 --> 00:00:00,900\n{words}\n")
        captions = step("transcribe", src="inbox/a.srt"), step("captions")
        return step("mix_audio", loudness=loudness), *captions, step("export", to="a.vtt")

    await bay.edit(step("ingest", src=take(bay)), step("assemble"))
    for loudness, words in (-16, "Helo"), (-20, "Helo"), (-16, "Helo"), (-16, "Hello"):
        await bay.edit(*plan(loudness, words))

        assert {cell.key: cell.value for cell in (await bay.client.show("p")).others}["mix"] == {"loudness": loudness}
        assert (bay.home / "exports" / "a.vtt").read_text().split()[-1] == words


async def test_edits_alone_go_on_from_where_an_expiry_left_them(bay):
    card = step("add_title_card", text="Part", seconds=1)
    plan = card, step("set_format", rate=25) | {"gate": "human_review"}
    assert (await (await bay.start(*plan, gate_timeout_s=0.001)).result()).state == "expired"

    await bay.decide(await bay.run(*plan, expect="waiting"))

    assert await episode(bay) == [("card", 1)]


async def test_replace_makes_the_episode_anew_and_a_no_brings_the_old_one_back(bay):
    await bay.decide(await quick(bay, take(bay)))
    old, corrected = await bay.digest(), take(bay, "corrected/a.mp4", 2)
    await quick(bay, corrected, project="fresh")

    replacing = await quick(bay, corrected, existing="replace")

    assert await bay.digest() == await bay.digest("fresh")
    assert (await bay.decide(replacing, "reject")).state == "rejected"
    assert await bay.digest() == old


async def test_append_adds_only_what_was_given_and_only_once(bay):
    await quick(bay, take(bay))
    await bay.edit(step("ingest", src=take(bay, "spare.mp4", 3)))
    second = bay.footage("b.mp4", 4, make=footage.talk, speaking=((0, 2),), rate=5)

    for _ in range(2):
        await quick(bay, second, existing="append")
        assert await episode(bay) == [("a", 1), ("b", pytest.approx(2.2, abs=0.1)), ("card", 1)]


async def test_what_was_removed_stays_out_of_templates_plans_and_forks(bay):
    a, b = take(bay), take(bay, "b.mp4", 2)
    await quick(bay, a, b)
    overlay = step("ingest", src=take(bay, "roll.mp4", 3)), step("add_overlay", asset="roll")
    await bay.edit(*overlay, step("remove_overlay", overlay="roll"), step("remove_clip", clip="b"), step("assemble"))
    await bay.client.fork("p", "fork")
    await bay.client.fork("fork", "fork of the fork")

    await quick(bay)
    await quick(bay, a, b)
    await bay.edit(step("assemble"), project="fork of the fork")
    await quick(bay, a, b, project="fork of the fork")

    assert await episode(bay) == await episode(bay, "fork of the fork") == [("a", 1), ("card", 1)]
    assert "`place_clip`" in told(await quick(bay, b, existing="append", expect="refused"))
    await quick(bay, a, b, existing="replace")
    await bay.edit(step("remove_clip", clip="title"), step("assemble"))
    assert await episode(bay) == [("a", 1), ("b", 2)]


async def test_what_was_undone_or_walked_back_past_is_assembled_again(bay):
    await bay.edit(step("ingest", src=take(bay)), step("ingest", src=take(bay, "b.mp4", 2)))
    await bay.client.snapshot("p", "ingested")
    edits = step("assemble"), step("remove_clip", clip="b")

    for go_back in (lambda: bay.client.undo("p", steps=2)), (lambda: bay.client.walkback("p", "ingested")):
        await bay.edit(*edits)
        await go_back()
        await bay.edit(step("assemble"))
        assert await episode(bay) == [("a", 1), ("b", 2)]
        await bay.client.undo("p")


async def test_a_plan_that_is_sent_again_makes_each_edit_once_and_sets_its_own_values_again(bay):
    source = step("ingest", src=take(bay, seconds=4))
    edits = step("assemble"), step("split_clip", clip="a", at=2, id="b"), step("add_title_card", text="End", seconds=1)
    plan = source, *edits, step("trim_clip", clip="a", end=1), DRAFT, PUBLISH
    first = await bay.run(*plan, expect="waiting")

    assert (await bay.run(*plan, expect="waiting")).render == first.render
    await bay.edit(step("trim_clip", clip="a", end=2))
    assert (await bay.run(*plan, expect="waiting")).render == first.render
    await bay.client.walkback("p", f"before-{first.run}")
    assert (await bay.run(*plan, expect="waiting")).render == first.render


async def test_edits_alone_are_made_each_time_that_they_are_sent(bay):
    for _ in range(2):
        await bay.edit(step("add_title_card", text="Part", seconds=1))

    assert await episode(bay) == [("card", 1), ("card", 1)]


async def test_a_plan_does_not_publish_the_old_version_of_a_file_that_was_corrected(bay):
    plan = step("ingest", src=take(bay)), step("place_clip", asset="a"), DRAFT, PUBLISH
    await bay.run(*plan, expect="waiting")
    take(bay, seconds=2)

    assert "another file" in told(await bay.run(*plan, expect="refused"))
    await bay.run(*plan, existing="replace", expect="waiting")
    assert await episode(bay) == [("a", 2)]


async def test_a_template_refuses_a_file_that_it_would_not_use(bay):
    talk, voice = take(bay), bay.footage("voice.wav", 1, make=footage.sound)
    for name, colour in ("cover.png", "red"), ("spare.png", "blue"):
        footage.still(bay.home / "inbox" / name, colour)

    lesson = await bay.run(sources=[talk, voice, "inbox/cover.png"], expect="refused")
    podcast = await bay.run(sources=[voice, "inbox/cover.png", "inbox/spare.png"], template="podcast", expect="refused")

    assert [problem.message.split()[0] for problem in lesson.problems] == ["voice.wav", "cover.png"]
    assert "`podcast`" in lesson.problems[0].hint
    assert [problem.message.split()[0] for problem in podcast.problems] == ["spare.png"]
    assert await bay.states() == []


@pytest.mark.parametrize("how", ["cancel", "reject"])
async def test_a_run_that_is_ending_has_the_project_before_its_replacement(bay, how):
    first = await quick(bay, take(bay))
    handle, (gate,) = bay.temporal.get_workflow_handle(first.run), first.gates
    no = {"gate": gate.id, "digest": gate.digest, "decision": "reject", "by": "editor"}
    corrected = take(bay, "corrected/a.mp4", 2)

    await (handle.cancel() if how == "cancel" else handle.signal("decide", no))
    await quick(bay, corrected)

    ended = await bay.client.run(first.run).result()
    assert (ended.state, ended.problems) == ({"cancel": "cancelled", "reject": "rejected"}[how], ())
    assert await episode(bay) == [("a", 2), ("card", 1)]


async def test_a_no_keeps_the_work_that_another_run_has_built_on(open_bay):
    bay = await open_bay('[channels.site]\nkind = "folder"\npath = "site"')
    cut = step("ingest", src=take(bay)), step("assemble"), DRAFT
    first = await bay.run(*cut, PUBLISH, expect="waiting")
    second = await bay.run(*cut, step("publish", channel="site"), expect="waiting")

    rejected = await bay.decide(first, "reject")

    assert (rejected.state, rejected.note) == ("rejected", f"Its work is kept, since {second.run} has built on it.")
    assert (await bay.decide(second)).state == "completed"


@pytest.mark.parametrize(("fields", "keep"), [({"on_reject": "keep", "on_failure": "keep"}, False), ({}, True)])
async def test_a_cancel_keeps_the_work_if_the_request_or_the_cancel_says_so(bay, fields, keep):
    run = bay.client.run((await quick(bay, take(bay), **fields)).run)

    await run.cancel(keep=keep)

    assert (await run.result()).state == "cancelled"
    assert await episode(bay) == [("a", 1), ("card", 1)]
