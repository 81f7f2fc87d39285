"""Giving recordings their words."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect, Estimate, Forecast
from studiobay.base.media import MediaStore
from studiobay.base.model import Input, Model, Name
from studiobay.base.problems import Refusal
from studiobay.base.source import file_name
from studiobay.base.spelling import counted, did_you_mean, shortened
from studiobay.base.times import clock
from studiobay.video.alignment import fitted, spread
from studiobay.video.captions import Language
from studiobay.video.clips import Asset
from studiobay.video.timeline import TimelineForecast
from studiobay.video.transcript import UNKNOWN_LANGUAGE, Transcribed, Transcript
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.decode import speech_wav
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.job import MediaJob
from studiobay_activities.speech import stored
from studiobay_activities.speech.pauses import PAUSES_VERSION, pauses_in
from studiobay_activities.speech.subtitles import read_subtitles
from studiobay_activities.speech.whisper import Whisper
from studiobay_activities.tools.media_tool import MediaTool
from studiobay_activities.tools.results import ToolResult
from studiobay_activities.transfer.sources import Sources

_MOST_LISTED = 20
_SECONDS_PER_SECOND = 0.4


class TranscribeArgs(Input):
    asset: Name | None = None
    """The recording, whose transcript is replaced if it has one. By default each that has sound and no transcript."""
    src: Annotated[str, Field(min_length=1, max_length=4096)] | None = None
    """An SRT or WebVTT file, timed to the uncut recording, to import instead of listening."""
    language: Language | None = None
    """The language spoken, such as `en` or `de`. By default it is detected, except in an imported file."""
    vocabulary: Annotated[tuple[Annotated[str, Field(min_length=1, max_length=60)], ...], Field(max_length=40)] = ()
    """Names and terms that are said, spelt as they should be written."""
    track: Annotated[int, Field(ge=1, le=64)] | None = None
    """The one sound track to listen to, counted from 1. By default all of them."""
    reburn: bool = False
    """Changes nothing: burned-in captions always have the transcripts' words."""


class TranscriptSummary(Model):
    asset: str
    language: str
    """Such as `en`, or `und` if it is not known."""
    words: int
    """How many it has."""


class TranscribeResult(ToolResult):
    transcripts: tuple[TranscriptSummary, ...]
    """The first 20 of those that were made."""


class Transcribe(MediaTool[TranscribeArgs]):
    """Write down what recordings say, with the time of each word, or import that from a captions file.

    Captions, search and editing by text all need it. It holds whatever is cut before or afterwards.
    """

    name = "transcribe"
    effect = Effect.EDIT
    Args = TranscribeArgs
    Result = TranscribeResult
    repeatable = True

    def __init__(self, sources: Sources, ffmpeg: Ffmpeg, cache: Cache, whisper: Whisper) -> None:
        super().__init__(ffmpeg, cache)
        self._sources = sources
        self._whisper = whisper

    def footprint(self, args: TranscribeArgs) -> Footprint:
        if args.asset:
            return Footprint(needs=(Asset.key(args.asset),), writes=(Transcribed.key(args.asset),))
        return Footprint(reads=(Asset.key("*"),), writes=(Transcribed.key("*"),))

    def describe(self, args: TranscribeArgs) -> str:
        what = args.asset or ("the recording" if args.src else "the recordings")
        return f"import the transcript of {what} from {file_name(args.src)}" if args.src else f"transcribe {what}"

    def foresee(self, args: TranscribeArgs, forecast: Forecast) -> TranscribeArgs:
        if args.src is None:
            if self._to_hear(args, forecast) or not forecast.project.all(Transcribed):
                self._whisper.check()
        elif file := self._sources.check(args.src):
            read_subtitles(file, file_name(args.src))
        return args

    def estimate(self, args: TranscribeArgs, forecast: Forecast) -> Estimate:
        return Estimate(seconds=0 if args.src else sum(self._to_hear(args, forecast)) * _SECONDS_PER_SECOND)

    async def run(self, args: TranscribeArgs, ctx: Context) -> Done:
        assets = _chosen(args, ctx.project)
        total, done = float(sum(asset.seconds for asset in assets.values())), 0.0
        results, words = [], 0
        for name, asset in assets.items():

            def reached(seconds: float, name: str = name, before: float = done) -> None:
                ctx.progress(min(1, (before + seconds) / total), f"listening to {name}")

            if args.src:
                transcript = await self._imported(args, args.src, ctx.media, name, asset)
            else:
                with self.media_job(ctx) as job:
                    transcript = await self._heard(args, job, name, asset, reached)
            await stored.keep(ctx.project, ctx.media, name, transcript)
            results.append(TranscriptSummary(asset=name, language=transcript.language, words=len(transcript.words)))
            done, words = done + float(asset.seconds), words + len(transcript.words)
        if not assets:
            return Done("found nothing to transcribe", TranscribeResult(transcripts=()))
        what = f"{shortened(', '.join(assets), 200)} ({counted(words, 'word')})"
        summary = f"imported the transcript of {what} from {file_name(args.src)}" if args.src else f"transcribed {what}"
        return Done(summary, TranscribeResult(transcripts=results[:_MOST_LISTED]))

    def _to_hear(self, args: TranscribeArgs, forecast: Forecast) -> list[float]:
        ahead = forecast.part(TimelineForecast)
        if args.asset:
            return [ahead.assets.get(args.asset, 0)]
        settled = forecast.project.all(Asset).keys() - _chosen(args, forecast.project).keys()
        return [seconds for name, seconds in ahead.assets.items() if name not in settled]

    async def _heard(
        self, args: TranscribeArgs, job: MediaJob, name: str, asset: Asset, reached: Callable[[float], None]
    ) -> Transcript:
        async def listen(to: Path) -> None:
            wav = await speech_wav(job, asset.media, name, args.track)
            spoken = args.language and args.language.partition("-")[0]
            heard = await self._whisper.listen(wav, spoken, args.vocabulary, reached)
            pauses = await pauses_in(job, asset, name, args.track)
            to.write_bytes(replace(heard, words=fitted(heard.words, pauses)).to_bytes())

        # Cached, so that a retry, a fork or a run after a rejection does not listen to hours of sound again.
        key = [asset.media.sha256, args.track, args.language, args.vocabulary, self._whisper.settings, PAUSES_VERSION]
        file = await job.cached("transcripts/*.json", key, listen)
        return Transcript.from_bytes(file.read_bytes())

    async def _imported(self, args: TranscribeArgs, src: str, media: MediaStore, name: str, asset: Asset) -> Transcript:
        file = await media.path(await self._sources.fetch(src))
        stretches = read_subtitles(file, file_name(src))
        if (first := stretches[0].start) >= asset.seconds:
            raise Refusal(
                f"{file_name(src)} starts at {clock(first)}, but {name} is only {clock(asset.seconds)} long.",
                "Its times must count from the start of that recording.",
            )
        words = [word for stretch in stretches for word in spread(stretch, ())]
        return Transcript(args.language or UNKNOWN_LANGUAGE, words)


def _chosen(args: TranscribeArgs, project: Project) -> dict[str, Asset]:
    if args.asset:
        asset = project.get(Asset, args.asset)
        if not asset.sound_tracks and not args.src:
            raise Refusal(f"{args.asset} has no sound to transcribe.", "Name a recording that has.")
        return {args.asset: asset}
    sounding = {name: asset for name, asset in project.all(Asset).items() if asset.sound_tracks}
    if args.src is None:
        return {name: asset for name, asset in sounding.items() if not project.find(Transcribed, name)}
    file = file_name(args.src)
    namesakes = {name: asset for name, asset in sounding.items() if file.casefold().startswith(f"{name.casefold()}.")}
    if len(found := namesakes or sounding) != 1:
        raise Refusal(f"It is not clear which recording {file} is of.", f"Give `asset`. {did_you_mean('', sounding)}")
    return found
