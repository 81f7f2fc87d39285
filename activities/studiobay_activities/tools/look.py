"""Pictures of the episode or of a source, for whoever edits without a player."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from studiobay.acts.footprint import EVERYTHING, Footprint
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.base.times import Seconds, clock
from studiobay.video.clips import Asset
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.tools.look_results import LookResult, Moment
from studiobay_activities.tools.look_subject import Subject
from studiobay_activities.tools.media_tool import MediaTool

MOST_TIMES = 8

Times = Annotated[
    tuple[Seconds, ...],
    Field(max_length=MOST_TIMES),
    BeforeValidator(lambda times: times if isinstance(times, list | tuple) else [times]),
]


class LookArgs(Input):
    at: Times = ()
    """Up to 8 times in the episode, or in `asset`. By default four, evenly spread."""
    asset: Name | None = None
    """A source to see in place of the episode. Its whole frame is shown, with its blurs."""
    cut: bool = False
    """Show the cut nearest each time: frames, waveform and words. In an `asset`, as if it were cut at that time."""


class LookTool(MediaTool[LookArgs]):
    """See moments of the episode as they would be rendered, or a source, or a cut. It needs no render."""

    name = "look"
    effect = Effect.READ
    Args = LookArgs
    Result = LookResult
    heavy = False  # It must not wait behind renders.
    timeout_s = 3600  # A cache that was emptied may need a seekable copy of a recording again.

    def footprint(self, args: LookArgs) -> Footprint:
        return Footprint(needs=(Asset.key(args.asset),) if args.asset else (), reads=(EVERYTHING,))

    def describe(self, args: LookArgs) -> str:
        what = args.asset or ("the cuts" if args.cut else "the episode")
        return f"look at {what}" + f" at {', '.join(map(clock, args.at))}" * bool(args.at)

    async def run(self, args: LookArgs, ctx: Context) -> Done:
        with self.media_job(ctx) as job:
            subject = await Subject.of(job, ctx.project, args.asset)
            if args.cut and subject.is_still:
                raise Refusal(f"{subject.name} is a still, which has nowhere to cut.", "Leave out `cut`.")
            frames = subject.frames_at(args.at)
            return await (_cuts if args.cut or not subject.has_picture else _moments)(job, subject, frames)


async def _moments(job: MediaJob, subject: Subject, frames: list[int]) -> Done:
    files, notes = await subject.pictures(job, frames)
    moments = []
    for frame, file in zip(frames, files, strict=True):
        at, placed = frame / subject.canvas.rate, subject.placed_at(frame)
        origin = subject.origin(placed, placed.source_time(at))
        moments.append(Moment(at=round(float(at), 3), picture=await job.media.add(file, move=True), **origin))
    times = "" if subject.is_still else f" at {', '.join(clock(moment.at) for moment in moments)}"
    return Done(f"looked at {subject.name}{times}", LookResult(moments=moments), warnings=notes)


async def _cuts(job: MediaJob, subject: Subject, frames: list[int]) -> Done:
    from studiobay_activities.tools.look_cuts import Cuts, edges_near

    cuts = await Cuts.of(job, subject)
    strips, told, notes = zip(*await together(*map(cuts.strip, edges_near(subject, frames))), strict=True)
    warnings = list(dict.fromkeys(note for some in notes for note in some))
    return Done(f"looked at {'; '.join(told)}", LookResult(cuts=strips), warnings=warnings)
