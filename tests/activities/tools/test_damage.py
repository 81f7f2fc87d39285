"""What is derived is made again, a damaged original is named, and only the approved bytes go out."""

import shutil

import pytest

from studiobay.acts.publication import Publication
from studiobay.base.problems import Refusal
from studiobay.video.channel import Channel
from studiobay.video.clips import Asset
from studiobay.video.release import Release
from studiobay.video.render import Render
from studiobay.video.transcript import Transcribed
from studiobay_activities.channels.folder import FolderChannel
from studiobay_activities.tools.delivery import delivery_tools
from studiobay_engine.files.writing import sha256_of
from tests.support import footage
from tests.support.delivery import damage, files_in
from tests.support.speech import SpeechStudio

UNUSUAL = {"preset": "draft", "crf": 35, "speed": "superfast", "audio": "lossless", "fit": "crop"}


class Inbox(Channel):
    """A plugin's channel, which checks nothing itself."""

    def __init__(self):
        self.got = []

    async def publish(self, release, ctx):
        self.got.append(sha256_of(await ctx.media.path(release.media)))
        return Publication(channel=release.channel, url="inbox:1")


class DeliveringStudio(SpeechStudio):
    def __init__(self, home):
        super().__init__(home)
        self.channels = {"local": FolderChannel({}, home), "inbox": Inbox()}
        tools = delivery_tools(
            channels=self.channels, export_roots=[home / "out"], ffmpeg=self.ffmpeg, cache=self.cache
        )
        self.tools |= {tool.name: tool for tool in tools}

    async def at_the_gate(self, channel="local"):
        """The release, and a function that gives the yes."""
        tool = self.tools["publish"]
        ctx = self.context(tool, args := tool.Args(channel=channel))
        ctx.subject = await tool.subject(args, ctx)
        return Release.model_validate(ctx.subject), lambda: tool.run(args, ctx)

    @property
    def video(self):
        return self.project.get(Render).media


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return footage.video(tmp_path_factory.mktemp("footage") / "a.mp4", 1, size="120x90", rate=5)


@pytest.fixture
async def studio(tmp_path, source):
    studio = DeliveringStudio(tmp_path)
    await studio.bring(source)
    await studio.assemble()
    await studio.render(**UNUSUAL)
    return studio


def published(tmp_path):
    return {file.suffix: sha256_of(file) for file in (tmp_path / "published").iterdir()}


@pytest.mark.parametrize("how", ["missing", "cut", "flipped"])
async def test_whatever_needs_a_bad_render_makes_it_again(studio, tmp_path, how):
    good = studio.video
    for need in (
        lambda: studio.render(**UNUSUAL),
        studio.measure_render,
        studio.at_the_gate,
        lambda: studio.export(to="ep.mp4"),
    ):
        damage(studio.media.file(good), how)
        await need()
        assert sha256_of(studio.media.file(good)) == good.sha256
    assert (sha256_of(tmp_path / "out/ep.mp4"), studio.last.project.reads) == (good.sha256, {"render"})


@pytest.mark.parametrize("how", ["missing", "cut"])
async def test_files_that_go_bad_while_the_gate_is_open_go_out_as_approved(studio, tmp_path, how):
    (tmp_path / "a.srt").write_text("1\n00:00:00,100 --> 00:00:00,900\nHello there\n")
    await studio.transcribe(src="a.srt")
    await studio.captions()
    await studio.thumbnail(text="Hello")
    release, approve = await studio.at_the_gate()
    approved = {".mp4": release.media, ".vtt": release.captions.media, ".jpg": release.thumbnail}
    for ref in approved.values():
        damage(studio.media.file(ref), how)
    shutil.rmtree(studio.cache.root)
    await approve()
    assert published(tmp_path).items() > {suffix: ref.sha256 for suffix, ref in approved.items()}.items()


async def test_a_damaged_transcript_is_named(studio):
    await studio.recording("talk", "Hello there")
    await studio.captions()
    damage(studio.media.file(studio.project.get(Transcribed, "talk").media))
    with pytest.raises(Refusal, match="transcript of talk is damaged"):
        await studio.export(to="ep.srt")


async def test_a_plugins_channel_gets_the_approved_bytes(studio):
    release, approve = await studio.at_the_gate("inbox")
    damage(studio.media.file(release.media))
    await approve()
    assert studio.channels["inbox"].got == [release.media.sha256]


@pytest.mark.parametrize("drawn_again", [True, False], ids=["the same", "another"])
async def test_a_damaged_thumbnail_goes_out_only_if_it_is_drawn_the_same(studio, tmp_path, monkeypatch, drawn_again):
    await studio.thumbnail()
    release, approve = await studio.at_the_gate()
    picture = (file := studio.media.file(release.thumbnail)).read_bytes()
    damage(file, "cut")

    async def draw(job, project):
        return await job.media.add_bytes(picture if drawn_again else b"another", ".jpg")

    monkeypatch.setattr("studiobay_activities.tools.release_parts.current_thumbnail", draw)
    if drawn_again:
        await approve()
        assert published(tmp_path)[".jpg"] == release.thumbnail.sha256
    else:
        with pytest.raises(Refusal, match="Nothing was published: the stored thumbnail is damaged"):
            await approve()
        assert files_in(tmp_path / "published") == []


async def test_another_builds_bytes_count_before_the_gate_but_not_after_the_yes(studio, tmp_path):
    remade = studio.video
    older = await studio.media.add_bytes(b"as another build made it", ".mp4")
    studio.put(studio.project.get(Render).but(media=older))
    _, approve = await studio.at_the_gate()
    damage(studio.media.file(older))
    with pytest.raises(Refusal, match="Nothing was published: the stored video is damaged"):
        await approve()
    assert files_in(tmp_path / "published") == []
    assert (await studio.at_the_gate())[0].media == remade


async def test_a_render_stored_without_its_settings_is_made_again_only_exactly(studio, tmp_path):
    async def export_without_settings():
        studio.put(studio.project.get(Render).but(settings=None))
        damage(studio.media.file(studio.video))
        await studio.export(to="ep.mp4")

    with pytest.raises(Refusal, match=r"render of bench is damaged.*Render it again"):
        await export_without_settings()
    await studio.render(preset="draft", audio="lossless")
    await export_without_settings()
    assert sha256_of(tmp_path / "out/ep.mp4") == studio.video.sha256


async def test_a_damaged_original_is_named_and_ingesting_it_again_mends_it(studio, source):
    _, approve = await studio.at_the_gate()
    for ref in studio.project.get(Asset, "a").media, studio.video:
        damage(studio.media.file(ref))
    shutil.rmtree(studio.cache.root)
    for need in approve, lambda: studio.render(**UNUSUAL):
        with pytest.raises(Refusal, match=r"stored copy of a is damaged.*Ingest the original again"):
            await need()
    await studio.bring(source)
    await approve()
    assert [it.media for it in studio.reported.values()] == [studio.video]


@pytest.mark.parametrize("how", ["cut", "flipped", "with no hash"])
@pytest.mark.parametrize("audio", ["aac", "lossless"])
async def test_a_bad_cache_spoils_no_render(studio, how, audio):
    good = await studio.watch(audio=audio)
    kinds = set()
    for entry in studio.cache.entries():
        damage(studio.cache.root / entry.name, how)
        kinds.add(entry.name.partition("/")[0])
    if how == "with no hash":
        shutil.rmtree(studio.cache.root / "hashes")
    assert kinds >= {"chunks", "sound", "samples", "levels", "probes", "renders"}
    assert (await studio.watch(audio=audio), studio.rendered.result["chunks_encoded"]) == (good, 1)
    good.unlink()
    assert (await studio.watch(audio=audio), studio.rendered.result["chunks_encoded"]) == (good, 0)
