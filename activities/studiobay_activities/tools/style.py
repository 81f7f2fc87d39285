"""Giving an episode its typeface, colours and logo."""

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.problems import Refusal
from studiobay.base.source import file_name
from studiobay.base.spelling import shortened
from studiobay.video.clips import Asset
from studiobay.video.style import Style
from studiobay_activities.media.lettering.look import Look, adjustments
from studiobay_activities.media.lettering.settings import StyleSettings
from studiobay_activities.media.lettering.typeface import FAMILY
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.results import ToolResult
from studiobay_activities.tools.show_style import ShowStyle, is_unbegun
from studiobay_activities.tools.style_files import StyleFiles, logo_asset

_COLOURS = ("colour", "background", "accent")
_QUOTE = "YAML takes `#` for a comment, so put a colour in quotes"


class StyleArgs(StyleSettings):
    reset: bool = False
    """Start again from `[style]` as the settings now have it, or else from the default style."""

    @property
    def given(self) -> dict[str, object]:
        return self.model_dump(exclude_defaults=True)


class StyleResult(ToolResult):
    font: str
    colour: str
    """As it is drawn, like the other two."""
    background: str
    accent: str
    logo: str | None
    watermark: bool


class SetStyle(BuiltInTool[StyleArgs]):
    """Set the typeface, colours and logo of titles, cards, burned captions and the thumbnail. What is left out stays.

    `default` as a value takes a choice back. `logo` may also name a still. The project keeps a copy of each file.
    """

    name = "set_style"
    effect = Effect.EDIT
    Args = StyleArgs
    Result = StyleResult
    heavy = True

    def __init__(self, files: StyleFiles, show: ShowStyle | None) -> None:
        self._files = files
        self._show = show

    def footprint(self, args: StyleArgs) -> Footprint:
        return Footprint(needs=(Asset.key(still),) if (still := logo_asset(args)) else (), writes=(Style.key(),))

    def describe(self, args: StyleArgs) -> str:
        given = (f"{name} {shortened(file_name(str(it)), 60)}" for name, it in args.given.items() if name != "reset")
        return ": ".join(filter(None, [f"{'reset' if args.reset else 'set'} the style", ", ".join(given)]))

    def foresee(self, args: StyleArgs, forecast: Forecast) -> StyleArgs:
        if not args.given:
            raise Refusal("`set_style` was given nothing to set.", f"Give a font, a colour or a logo. {_QUOTE}.")
        self._files.check(args)
        if self._show and (args.reset or is_unbegun(forecast.project)):
            self._show.check()
        return args

    async def run(self, args: StyleArgs, ctx: Context) -> Done:
        before = ctx.project.find(Style) or Style()
        if args.reset or is_unbegun(ctx.project):
            before = await self._show.copy(ctx) if self._show else Style()
        ctx.project.put(style := await self._files.applied(args, before, ctx.project, ctx.media))
        look = Look.of(style)
        result = StyleResult(
            font=style.font.name if style.font else FAMILY,
            **{name: getattr(look, name) for name in _COLOURS},
            logo=style.logo.name if style.logo else None,
            watermark=style.watermark,
        )
        empty = (name for name in _COLOURS if name in args.model_fields_set and name not in args.given)
        warnings = [*(f"`{name}` was empty: {_QUOTE}" for name in empty), *adjustments(style)]
        return Done(f"set the style to {style.describe()}", result, warnings=warnings)
