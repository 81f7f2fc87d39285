"""What the feed says, as feedparser reads it."""

import hashlib
import html
import io
import json
from calendar import timegm
from time import time
from xml.etree import ElementTree

import mutagen
import pytest
from PIL import Image

from studiobay.base.problems import Refusal
from studiobay.video.captions import Captions
from studiobay.video.release import Release
from studiobay.video.transcript import Transcribed, Transcript, Word
from studiobay_activities.transfer.s3 import S3Folder
from tests.support import footage
from tests.support.podcast import ODD, PUBLIC_URL, Show, colour_of, name_in, parsed, tags_of

ITUNES = "{http://www.itunes.com/dtds/podcast-1.0.dtd}"


async def test_the_feed_has_all_that_directories_ask_for(tmp_path, place):
    footage.still(tmp_path / "show.png", "blue")
    about = {"description": "On waves.", "author": "The Hosts", "email": "show@example.org", "language": "en_GB"}
    show = Show(tmp_path, place, cover="show.png", category=["courses", "Society and Culture"], explicit=True, **about)
    await show.record(footage.sound(tmp_path / "talk.wav", 3), footage.still(tmp_path / "art.png"))
    await show.chapters(chapters=["0:00 One", "0:02 Two"])
    transcript = await show.media.add_bytes(Transcript("en", [Word(1, 2, "Hello")]).to_bytes(), ".json")
    show.put(Transcribed(media=transcript, language="en", words=1), "talk")
    show.put(Captions())

    done = await show.publish(channel="pod", title="Leçon 1", description="First.", tags="maths")

    files = await show.files()
    read = parsed(files["feed.xml"])
    feed, (entry,) = read.feed, read.entries
    assert (feed.title, feed.subtitle, feed.language, feed.author) == ("The Show", "On waves.", "en-gb", "The Hosts")
    assert feed.publisher_detail == {"name": "The Hosts", "email": "show@example.org"}
    assert [tag.term for tag in feed.tags] == ["Education", "Courses", "Society & Culture"]
    assert {link.rel: link.href for link in feed.links}["self"] == f"{PUBLIC_URL}/feed.xml"
    assert ElementTree.fromstring(files["feed.xml"]).findtext(f"channel/{ITUNES}explicit") == "true"
    cover = Image.open(io.BytesIO(files[name_in(feed.image.href)]))
    assert (cover.format, cover.mode, cover.size, colour_of(cover)) == ("JPEG", "RGB", (1400, 1400), "blue")

    (enclosure,) = entry.enclosures
    sound = files[name_in(enclosure.href)]
    assert (enclosure.href, enclosure.type, enclosure.length) == (done.result["url"], "audio/mpeg", str(len(sound)))
    assert hashlib.sha256(sound).hexdigest() == show.last.subject["media"]["sha256"]
    assert (entry.title, entry.itunes_duration, entry.tags[0].term) == ("Leçon 1", "3", "maths")
    assert entry.summary.split("<br />\n") == ["First.", "", "00:00 One", "00:02 Two"]
    assert timegm(entry.published_parsed) == pytest.approx(time(), abs=600)
    assert colour_of(Image.open(io.BytesIO(files[name_in(entry.image.href)]))) == "red"
    chapters = json.loads(files[name_in(entry.podcast_chapters["url"])])["chapters"]
    assert chapters == [{"startTime": 0, "title": "One"}, {"startTime": 2, "title": "Two"}]
    assert b"Hello" in files[name_in(entry.podcast_transcript["url"])]

    (file := tmp_path / "heard.mp3").write_bytes(sound)
    assert tags_of(file)[:2] == ("Leçon 1", [(0, "One"), (2, "Two")])
    assert [str(mutagen.File(file)[frame]) for frame in ("TALB", "TPE1")] == ["The Show", "The Hosts"]
    assert (done.result["visibility"], show.derived) == ("public", {})
    assert (await show.channels["pod"].probe()).endswith("feed.xml (1 episode)")


@pytest.mark.slow
async def test_s3_serves_each_file_as_what_it_is(tmp_path, s3_url):
    show = await Show(tmp_path, s3_url, format="M4A").record()
    name = name_in((await show.publish(channel="pod")).result["url"])
    kinds = [(await S3Folder(s3_url).download(it, io.BytesIO()))["Content-Type"] for it in (name, "feed.xml")]
    assert kinds == ["audio/x-m4a", "application/rss+xml"]
    assert parsed((await show.files())["feed.xml"]).entries[0].enclosures[0].type == "audio/x-m4a"


async def test_odd_text_stays_text(tmp_path):
    show = await Show(tmp_path, tmp_path / "www", title=f"{ODD}\x01").record()
    await show.publish(channel="pod", title=f"{ODD}\x00\uffff", description=f"<script>x</script>{ODD}\x08")
    content = (await show.files())["feed.xml"]
    assert [it.text for it in ElementTree.fromstring(content).iter("title")] == [ODD, ODD]
    summary = parsed(content).entries[0].summary
    assert ("<" in summary, html.unescape(summary)) == (False, f"<script>x</script>{ODD}")


async def test_a_move_of_the_show_keeps_guids_dates_and_what_was_added_by_hand(tmp_path, show):
    await show.publish(channel="pod", title="One")
    before = parsed(content := (await show.files())["feed.xml"])
    await show.write("feed.xml", content.replace(b"<channel>", b"<channel><itunes:type>serial</itunes:type>"))
    moved = Show(tmp_path, show.place, public_url="https://bücher.example/my show/feed.xml")
    moved.cells, moved.revision, moved.reported = show.cells, show.revision, show.reported

    await moved.publish(channel="pod", title="Two")

    after = parsed((await show.files())["feed.xml"])
    assert (after.feed.title, after.feed.itunes_type) == ("The Show", "serial")
    assert after.feed.podcast_guid == before.feed.podcast_guid
    (two, one), (first,) = after.entries, before.entries
    assert (two.title, one.id, one.published) == ("Two", first.id, first.published)
    assert one.enclosures[0].href == f"https://xn--bcher-kva.example/my%20show/{name_in(first.enclosures[0].href)}"
    await moved.retract(entry=min(show.reported), how="remove")
    assert [it.title for it in parsed((await show.files())["feed.xml"]).entries] == ["Two"]


async def test_a_feed_follows_its_own_shows_settings_and_is_never_taken_over_by_another(tmp_path):
    first = await Show(tmp_path, tmp_path / "www", email="owner@example.org", copyright="Mine").record()
    await first.publish(channel="pod", title="One")
    renamed = Show(tmp_path, first.place, title="Renamed")
    other = Show(tmp_path, first.place, title="Members", public_url="https://example.org/members")
    for show in renamed, other:
        show.cells, show.revision, show.reported = first.cells, first.revision, dict(first.reported)

    await renamed.publish(channel="pod", title="Two")
    files = await first.files()
    assert (b"owner@" in files["feed.xml"], b"Mine" in files["feed.xml"]) == (False, False)
    with pytest.raises(Refusal, match="another show, “Renamed”"):
        await other.publish(channel="pod", title="Three")
    assert await first.files() == files


async def test_the_gate_and_the_probe_say_what_directories_would_miss(tmp_path):
    show = await Show(tmp_path, tmp_path / "www", category="Technology").record()
    await show.approved("publish", channel="pod")
    assert Release.model_validate(show.last.subject).visibility == "public"
    joins, lacks = show.tools["publish"].warnings(show.last.subject, show.project)
    assert (f"{PUBLIC_URL}/feed.xml" in joins, lacks.endswith("`cover`, `email`.")) == (True, True)
    assert (await show.channels["pod"].probe()).endswith("(0 episodes); directories want its `cover`, `email`")
    assert not show.place.exists()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"public_url": "example.org/show"}, "such as https://"),
        ({"public_url": "https://me:secret@example.org"}, "no password"),
        ({"public_url": "https://example.org/?show=1"}, "no `\\?`"),
        ({"url": "s3://bucket/show"}, "either `path`"),
        ({"category": "Tecnology"}, "Did you mean `Technology`"),
        ({"language": "English"}, "code such as"),
        ({"feed": "../feed.xml"}, "feed"),
        ({"format": "wav"}, "mp3"),
        ({"title": " "}, "title"),
    ],
)
def test_faulty_settings_are_refused(tmp_path, options, said):
    with pytest.raises(Refusal, match=rf"\[channels.pod\].*{said}"):
        Show(tmp_path, tmp_path / "www", **options)


@pytest.mark.parametrize(("content", "said"), [(None, "No such file"), (b"words", "not a whole JPEG")])
async def test_a_cover_that_cannot_be_read_is_refused_before_the_run(tmp_path, content, said):
    if content:
        (tmp_path / "show.png").write_bytes(content)
    with pytest.raises(Refusal, match=said):
        await Show(tmp_path, tmp_path / "www", cover="show.png").publish(channel="pod")
