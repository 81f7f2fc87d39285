"""How a clip plays: its speed, and how it comes in and goes out."""

from fractions import Fraction
from typing import Annotated

from pydantic import Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.tool import Context, Done, Effect, Forecast
from studiobay.base.problems import Refusal
from studiobay.base.times import Seconds
from studiobay.video.clips import Clip
from studiobay.video.timeline import TimelineForecast
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.clips import OneClip
from studiobay_activities.tools.results import ClipId, ClipResult


class SpeedArgs(OneClip):
    speed: Annotated[float, Field(ge=0.25, le=16)]
    """2 is twice as fast, 0.5 is half, and 1 is as recorded."""


class SetSpeed(BuiltInTool[SpeedArgs]):
    """Play a clip faster or slower. Voices keep their pitch, and its `start` and `end` stay times in the source."""

    name = "set_speed"
    effect = Effect.EDIT
    Args = SpeedArgs
    Result = ClipResult

    def footprint(self, args: SpeedArgs) -> Footprint:
        return args.footprint()

    def describe(self, args: SpeedArgs) -> str:
        return f"set the speed of {args.clip} to {args.speed:g}×"

    def foresee(self, args: SpeedArgs, forecast: Forecast) -> SpeedArgs:
        ahead = forecast.part(TimelineForecast)
        if clip := forecast.project.find(Clip, args.clip):
            ahead.seconds += max(0, float(clip.end - clip.start) / args.speed - float(clip.seconds))
        else:
            ahead.seconds += max(ahead.assets.values(), default=0) * max(0, 1 / args.speed - 1)
        return args

    async def run(self, args: SpeedArgs, ctx: Context) -> Done:
        clip = ctx.project.get(Clip, args.clip).but(speed=Fraction(args.speed).limit_denominator(1000))
        ctx.project.put(clip, args.clip)
        return Done(self.describe(args), ClipResult.of(args.clip, clip))


class FadeArgs(OneClip):
    fade_in: Seconds | None = None
    """Seconds over which it comes in from black and silence."""
    fade_out: Seconds | None = None
    """Seconds over which it goes out to black and silence."""
    crossfade: Seconds | None = None
    """Seconds over which the clip before dissolves into it, which makes the episode that much shorter. It takes at
    most half of either clip."""

    @property
    def lengths(self) -> dict[str, Fraction]:
        return {name: seconds for name, seconds in self if name != "clip" and seconds is not None}


class FadeClip(BuiltInTool[FadeArgs]):
    """Fade a clip's picture and sound in or out, or crossfade into it. 0 removes a fade; what is left out stays."""

    name = "fade_clip"
    effect = Effect.EDIT
    Args = FadeArgs
    Result = ClipId

    def footprint(self, args: FadeArgs) -> Footprint:
        return args.footprint()

    def describe(self, args: FadeArgs) -> str:
        return f"give {self._fades(args)}"

    def foresee(self, args: FadeArgs, forecast: Forecast) -> FadeArgs:
        if not args.lengths:
            raise Refusal(f"The fade of {args.clip} has no length.", "Give `fade_in`, `fade_out` or `crossfade`.")
        if args.crossfade is not None and (clip := forecast.project.find(Clip, args.clip)):
            forecast.part(TimelineForecast).seconds += max(0, float(clip.crossfade - args.crossfade))
        return args

    async def run(self, args: FadeArgs, ctx: Context) -> Done:
        clip = ctx.project.get(Clip, args.clip)
        if max(args.lengths.values(), default=0) > clip.seconds:
            raise Refusal(f"{args.clip} lasts only {float(clip.seconds):.4g} s.", "Give a shorter fade.")
        ctx.project.put(clip.but(**args.lengths), args.clip)
        return Done(f"gave {self._fades(args)}", ClipId(clip=args.clip))

    def _fades(self, args: FadeArgs) -> str:
        fades = (
            f"{f'a {float(seconds):g} s' if seconds else 'no'} {name.replace('_', '-')}"
            for name, seconds in args.lengths.items()
        )
        return f"{args.clip} {' and '.join(fades)}"
