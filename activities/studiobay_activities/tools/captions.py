"""Asking for captions."""

from typing import Annotated

from pydantic import Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.model import Input
from studiobay.base.problems import Refusal
from studiobay.base.spelling import shortened
from studiobay.video.captions import BurnedCaptions, Captions, CaptionStyle, Language
from studiobay.video.transcript import Transcribed
from studiobay_activities.speech import stored
from studiobay_activities.tools.assemble import MOST_LISTED
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.results import ToolResult


class CaptionsArgs(Input):
    burn: bool | None = None
    """True also draws them into the picture, and false stops that. Either needs a new render. By default it stays."""
    highlight: bool | None = None
    """True lights up each word as it is said, and so burns the captions in. By default it stays."""
    line_length: Annotated[int, Field(ge=10, le=80)] | None = None
    """The most characters in a line: at first 42, or 16 where they are burned into a vertical frame."""
    lines: Annotated[int, Field(ge=1, le=3)] | None = None
    """The most lines at a time: 2 at first."""
    language: Language | None = None
    """The language that players are told, such as `en` or `pt-BR`. By default the transcripts'."""
    remove: bool = False
    """Take all captions away. The transcripts stay."""

    @property
    def burns(self) -> bool:
        return bool(self.burn or self.highlight)

    @property
    def amends_burned(self) -> bool:
        return bool(self.line_length or self.lines or self.highlight is False)


class CaptionsResult(ToolResult):
    assets: tuple[str, ...]
    """The first 50 of the recordings whose words are captioned. It is empty after `remove`."""
    burned: bool
    """Whether renders now draw them into the picture."""


class SetCaptions(BuiltInTool[CaptionsArgs]):
    """Give the episode captions of what is said in it. They follow every later cut. It needs `transcribe`.

    `publish` sends them with the video, and `export` writes them to a .srt or .vtt file.
    """

    name = "captions"
    effect = Effect.EDIT
    Args = CaptionsArgs
    Result = CaptionsResult

    def footprint(self, args: CaptionsArgs) -> Footprint:
        reads, plain, burned = (Transcribed.key("*"),), (Captions.key(),), (BurnedCaptions.key(),)
        if args.burns:
            return Footprint(reads=reads, writes=plain + burned)
        if args.remove or args.burn is False:
            return Footprint(reads=reads, writes=plain + burned, removes=burned)
        if args.amends_burned:
            return Footprint(reads=reads, writes=plain + burned, amends=burned)
        return Footprint(reads=reads, writes=plain)

    def describe(self, args: CaptionsArgs) -> str:
        return "remove the captions" if args.remove else "burn in captions" if args.burns else "add captions"

    def foresee(self, args: CaptionsArgs, forecast: Forecast) -> CaptionsArgs:
        if args.remove and args.burns:
            raise Refusal("Captions cannot be both burned in and removed.", "Give `burn` or `remove`.")
        if args.highlight and args.burn is False:
            raise Refusal("Only captions that are burned in can light up.", "Leave out `highlight` or `burn`.")
        return args

    async def run(self, args: CaptionsArgs, ctx: Context) -> Done:
        project = ctx.project
        if args.remove or args.burn is False:
            project.remove(BurnedCaptions)
        if args.remove:
            project.remove(Captions)
            return Done("removed the captions", CaptionsResult(assets=(), burned=False))
        if not (transcripts := stored.references(project)):
            raise stored.no_transcript("any recording")
        given = args.model_dump(include={*CaptionStyle.model_fields, "language"}, exclude_none=True)
        if args.line_length:
            given["keeps_length"] = args.line_length == CaptionStyle().line_length
        project.put(captions := (project.find(Captions) or Captions()).but(**given))
        told: CaptionStyle = captions
        if args.burns or (args.amends_burned and project.find(BurnedCaptions)):
            before = project.peek(BurnedCaptions) or BurnedCaptions()
            highlight = before.highlight if args.highlight is None else args.highlight
            project.put(told := BurnedCaptions(**captions.model_dump(exclude={"language"}), highlight=highlight))
        # It reads no clip: captions depend on none, and so must not stand in the way of undoing a cut.
        summary = f"{'burned in' if args.burns else 'added'} captions of {shortened(', '.join(transcripts), 200)}"
        burned = project.peek(BurnedCaptions) is not None
        result = CaptionsResult(assets=list(transcripts)[:MOST_LISTED], burned=burned)
        return Done(f"{summary} ({told.describe()})", result)
