"""Once, only as asked, beside other publishers, and taken back."""

import asyncio
import sys
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import pytest

from studiobay.acts.tool import Postponed
from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay_activities.transfer.s3 import S3Folder
from tests.support.delivery import Killed, damage, kill_at
from tests.support.podcast import Show, name_in

FOREIGN = b'<?xml version="1.0"?><rss version="2.0"><channel><title>Ours</title></channel></rss>'


@pytest.mark.parametrize("after", [False, True])
async def test_a_crash_at_any_point_lists_it_once_and_never_names_a_missing_file(show, after):
    for call in count():
        attempt = await show.approved("publish", channel="pod", title=f"Try {call}")
        kill_at(show.last, call, after=after)
        try:
            await attempt()
        except Killed:
            await show.titles()
        else:
            break
        await attempt()
    for method in "save", "confirm", "report":
        delattr(show.last, method)
    await attempt()  # As after a crash between the feed and the journal.
    assert call >= 4
    assert await show.titles() == [f"Try {number}" for number in range(call, -1, -1)]
    assert len(await show.files()) == 1 + 2 * (call + 1)
    assert {(it.state, it.visibility) for it in show.reported.values()} == {("live", "public")}


async def test_a_retraction_takes_the_item_out_before_the_files_wherever_it_crashes(show):
    await show.publish(channel="pod", title="Stays")
    files = await show.files()
    for call in count():
        await show.publish(channel="pod", title="Goes")
        attempt = await show.approved("retract", entry=max(show.reported), how="remove")
        kill_at(show.last, call)
        try:
            await attempt()
        except Killed:
            await show.titles()
        else:
            break
        await attempt()
    assert call >= 4
    assert (await show.titles(), set(await show.files())) == (["Stays"], set(files))
    assert [it.state for it in show.reported.values()] == ["live", *["removed"] * (call + 1)]


async def test_a_folder_keeps_a_retracted_episode_in_private_until_it_is_removed(tmp_path):
    show = await Show(tmp_path, tmp_path / "www").record()
    name = name_in((await show.publish(channel="pod")).result["url"])
    assert (await show.retract()).result["state"] == "retracted"
    assert (await show.titles(), list(await show.files())) == ([], ["feed.xml"])
    assert (tmp_path / "retracted" / name).exists()
    await show.retract(how="remove")
    assert list((tmp_path / "retracted").iterdir()) == []


async def test_a_retry_does_not_list_what_was_retracted_meanwhile(show):
    attempt = await show.approved("publish", channel="pod")
    report = show.last.report

    async def report_and_die(publication):
        await report(publication)
        raise Killed

    (ctx := show.last).report = report_and_die
    with pytest.raises(Killed):
        await attempt()
    await show.retract(how="remove")
    ctx.report = report
    await attempt()
    assert (await show.files(), show.reported[ctx.entry].state) == ({}, "removed")


async def test_a_publisher_that_comes_between_the_read_and_the_write_is_not_lost(show, tmp_path):
    other = await Show(tmp_path / "other", show.place).record()
    for round in "ab":  # First there is no feed, and then there is one.
        attempt = await show.approved("publish", channel="pod", title=f"Late {round}")

        async def confirm(ctx=show.last, title=f"Between {round}"):
            if ctx.entry in show.reported and title not in await show.titles():
                await other.publish(channel="pod", title=title)

        show.last.confirm = confirm
        await attempt()
    assert await show.titles() == ["Late b", "Between b", "Late a", "Between a"]


PUBLISHER = """
import asyncio, sys
from pathlib import Path
from tests.support.podcast import Show

async def main(home, place):
    show = await Show(Path(home), place if place.startswith("s3:") else Path(place)).record()
    show.revision += 100 * ord(home[-1])  # A bench's keys are only numbers, and real ones differ between projects.
    attempts = [await show.approved("publish", channel="pod", title=f"{Path(home).name} {n}") for n in range(10)]
    print("ready", flush=True)
    input()
    await asyncio.gather(*(attempt() for attempt in attempts))

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.mark.slow
async def test_many_publishers_in_several_processes_lose_no_episode(show, tmp_path):
    started = [
        await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", PUBLISHER, tmp_path / name, show.place),
            stdin=-1,
            stdout=-1,
            cwd=Path(__file__).parents[4],
        )
        for name in "abc"
    ]
    assert [await process.stdout.readline() for process in started] == [b"ready\n"] * 3
    await asyncio.gather(*(process.communicate(b"\n") for process in started))
    assert [process.returncode for process in started] == [0] * 3
    assert sorted(await show.titles()) == [f"{name} {number}" for name in "abc" for number in range(10)]


@pytest.mark.slow
async def test_a_server_that_ignores_conditions_is_refused(tmp_path, s3_url, monkeypatch):
    async def regardless(s3, name, *_):
        await s3.touch(name)
        return True

    monkeypatch.setattr(S3Folder, "replace", regardless)
    show = await Show(tmp_path, s3_url).record()
    with pytest.raises(Refusal, match="ignores `If-Match`"):
        await show.publish(channel="pod")
    assert await show.files() == {}


@pytest.mark.parametrize("content", [FOREIGN, b"<rss><channel><generator>StudioBay</generator>", b"\xff\0"])
async def test_a_feed_that_is_not_ours_or_is_damaged_is_left_alone(show, content):
    await show.write("feed.xml", content)
    for refused in show.publish(channel="pod"), show.channels["pod"].probe():
        with pytest.raises(Refusal, match="StudioBay did not write"):
            await refused
    assert (await show.files(), show.reported) == ({"feed.xml": content}, {})


async def test_a_feed_that_another_has_taken_over_blocks_a_retraction_while_it_names_the_episode(show):
    url = (await show.publish(channel="pod")).result["url"]
    await show.write("feed.xml", FOREIGN.replace(b"Ours", url.encode()))
    with pytest.raises(Refusal, match="StudioBay did not write"):
        await show.retract(how="remove")
    assert name_in(url) in await show.files()
    await show.write("feed.xml", FOREIGN)
    await show.retract(how="remove")
    assert await show.files() == {"feed.xml": FOREIGN}


async def test_an_address_that_a_person_gave_takes_down_only_an_episode(show):
    await show.publish(channel="pod", title="One")
    ((entry, publication),) = show.reported.items()
    for url in "https://example.org/show/feed.xml", "https://elsewhere.example/one-0123456789.mp3":
        show.reported[entry] = publication.model_copy(update={"url": url, "id": ""})
        with pytest.raises(Refusal, match="is not an episode of the feed"):
            await show.retract(how="remove")
    assert await show.titles() == ["One"]


async def test_private_is_refused_and_unlisted_stays_out_of_the_feed(show):
    with pytest.raises(Refusal, match="cannot keep an episode private"):
        await show.publish(channel="pod", visibility="private")
    assert await show.files() == {}
    done = await show.publish(channel="pod", visibility="unlisted")
    assert (done.result["visibility"], await show.titles()) == ("unlisted", [])
    assert name_in(done.result["url"]) in await show.files()


async def test_nothing_is_sent_before_its_time(show):
    later = datetime.now(UTC) + timedelta(days=1)
    attempt = await show.approved("publish", channel="pod", title="Later", publish_at=later)
    with pytest.raises(Postponed) as postponed:
        await attempt()
    assert (postponed.value.until, await show.files()) == (later, {})
    show.last.subject["publish_at"] = datetime.now(UTC).isoformat()
    await attempt()
    assert await show.titles() == ["Later"]


async def test_damaged_sound_goes_out_only_if_it_is_made_the_same_again(tmp_path):
    show = await Show(tmp_path, tmp_path / "www").record()
    attempt = await show.approved("publish", channel="pod", title="Same")
    damage(show.media.file(MediaRef(**show.last.subject["media"])))
    await attempt()
    attempt = await show.approved("publish", channel="pod", title="Other")
    damage(show.media.file(MediaRef(**show.last.subject["media"])))
    show.last.subject["title"] = "Gives other bytes"
    with pytest.raises(Refusal, match="stored sound is damaged"):
        await attempt()
    assert await show.titles() == ["Same"]


async def test_a_cover_is_refused_for_a_channel_that_takes_video(tmp_path):
    with pytest.raises(Refusal, match="`cover` is for a podcast channel"):
        await Show(tmp_path, tmp_path / "www").publish(channel="local", cover="art")
