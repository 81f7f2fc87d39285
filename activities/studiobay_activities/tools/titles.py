"""Words on the screen."""

from fractions import Fraction
from typing import Annotated

from pydantic import Field, StringConstraints

from studiobay.acts.footprint import ORDER, Footprint
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.base.spelling import shortened
from studiobay.base.times import Seconds, clock
from studiobay.video import edits
from studiobay.video.anchors import FASTENING_READS, fastened, unfastened
from studiobay.video.clips import Clip
from studiobay.video.timeline import TimelineForecast
from studiobay.video.visuals import Title, TitleStyle
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.clips import neighbour, place_words
from studiobay_activities.tools.results import ClipResult, ToolResult

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)]


class Wording(Input):
    text: Annotated[Line, Field(min_length=1)]
    """Shown exactly as typed. Long lines wrap, and a line feed starts a new one."""
    subtitle: Line = ""
    """Smaller words beneath, such as a speaker's role."""

    @property
    def quoted(self) -> str:
        return f"“{shortened(' '.join(self.text.split()), 60)}”"


class CardArgs(Wording):
    seconds: Seconds = Fraction(3)
    """How long it lasts."""
    id: Name | None = None
    """The new clip's id. By default `title`, made unique."""
    before: Name | None = None
    """The clip that it goes before. By default it goes last."""


class AddTitleCard(BuiltInTool[CardArgs]):
    """Put words on a plain background on the timeline. The card is a clip: trim, move, fade or remove it as one."""

    name = "add_title_card"
    effect = Effect.EDIT
    Args = CardArgs
    Result = ClipResult

    def footprint(self, args: CardArgs) -> Footprint:
        return Footprint(needs=neighbour(args.before), writes=(Clip.key(args.id or "*"), ORDER))

    def describe(self, args: CardArgs) -> str:
        return f"add the title card {args.quoted} {place_words(args.before)}"

    def foresee(self, args: CardArgs, forecast: Forecast) -> CardArgs:
        forecast.part(TimelineForecast).seconds += float(args.seconds)
        return args

    async def run(self, args: CardArgs, ctx: Context) -> Done:
        id, clip = edits.place_card(ctx.project, args.text, args.subtitle, args.seconds, id=args.id, before=args.before)
        return Done(f"added the title card {args.quoted} {place_words(args.before)}", ClipResult.of(id, clip))


class TitleArgs(Wording):
    at: Seconds = Fraction(0)
    """When it appears, as a time in the episode as it is now. It stays with the footage there through later cuts."""
    seconds: Seconds = Fraction(4)
    """How long it stays."""
    style: TitleStyle = "lower_third"
    """Where it sits in the frame."""
    pinned: bool = False
    """Keep it at its time in the episode, whatever is cut later."""
    id: Name | None = None
    """Its id; a title that has this id already is replaced. By default `title`, made unique."""


class TitleId(ToolResult):
    title: str
    """The title's id."""


class AddTitle(BuiltInTool[TitleArgs]):
    """Show words over the picture for a while: a lower third, or a title in the centre or at the top."""

    name = "add_title"
    effect = Effect.EDIT
    Args = TitleArgs
    Result = TitleId

    def footprint(self, args: TitleArgs) -> Footprint:
        return Footprint(reads=() if args.pinned else FASTENING_READS, writes=(Title.key(args.id or "*"),))

    def describe(self, args: TitleArgs) -> str:
        return f"add the title {args.quoted} at {clock(args.at)}"

    async def run(self, args: TitleArgs, ctx: Context) -> Done:
        if not args.seconds:
            raise Refusal(f"The title {args.quoted} would never be seen.", "Give `seconds` above 0.")
        edits.refuse_past_end(ctx.project, args.at)
        id = args.id or ctx.project.free_id(Title, "title")
        title = Title(**args.model_dump(include={"text", "subtitle", "style"}), at=args.at, seconds=args.seconds)
        ctx.project.put(title := fastened(ctx.project, title, pinned=args.pinned), id)
        summary = f"added the title {args.quoted} at {clock(args.at)}"
        return Done(summary, TitleId(title=id), warnings=unfastened(title, pinned=args.pinned))


class OneTitle(Input):
    title: Name
    """The title's id."""


class RemoveTitle(BuiltInTool[OneTitle]):
    """Take away a title that `add_title` made."""

    name = "remove_title"
    effect = Effect.EDIT
    Args = OneTitle
    Result = TitleId

    def footprint(self, args: OneTitle) -> Footprint:
        return Footprint(needs=(Title.key(args.title),), writes=(Title.key(args.title),))

    def describe(self, args: OneTitle) -> str:
        return f"remove the title {args.title}"

    async def run(self, args: OneTitle, ctx: Context) -> Done:
        edits.remove(ctx.project, Title, args.title)
        return Done(f"removed the title {args.title}", TitleId(title=args.title))
