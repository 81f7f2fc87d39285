"""What a take shows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Name
from studiobay.base.problems import Refusal
from studiobay.base.spelling import counted, did_you_mean, listed
from studiobay.base.times import Seconds
from studiobay.video import speakers
from studiobay.video.clips import Asset, Clip, Fit, InsetPlace, Layout, View
from studiobay.video.recorders import cameras_of_speakers, screen_of, videos_of
from studiobay.video.take_sound import TakeSound, in_seconds
from studiobay.video.take_use import members_by_take
from studiobay.video.takes import MOST_MEMBERS, VIEW_READS, Switches, TakeView, cameras
from studiobay_activities.speech.stored import take_sound
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.results import ToolResult

Members = Annotated[
    tuple[Name, ...],
    Field(min_length=1, max_length=MOST_MEMBERS),
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names),
]

_SHORTEST_SHOT = Fraction(3, 2)


class _ViewArgs(Input):
    clip: Name | None = None
    """The one clip to show so. By default the whole take, in every clip of it."""
    asset: Name | None = None
    """The take, where the project has several."""

    @property
    def footprint(self) -> Footprint:
        needs = (*([Clip.key(self.clip)] if self.clip else []), *([Asset.key(self.asset)] if self.asset else []))
        return Footprint(needs=needs, reads=(Asset.key("*"),), writes=(Clip.key(self.clip or "*"), *VIEW_READS))

    @property
    def where(self) -> str:
        return self.clip or self.asset or "the take"


class LayoutArgs(_ViewArgs):
    layout: Literal[Layout, "auto"]
    """`auto` puts the cameras over a screen if there is one, or else shows whoever speaks if that can be told."""
    members: Members | None = None
    """The videos to show, in order; for `picture_in_picture`, the large one first. By default the take's own."""
    fit: Fit | None = None
    """`fit` shows all of each picture, `blur` does so over a blurred copy, and `crop` fills its part of the frame. By
    default as the render does."""
    place: InsetPlace = "bottom_right"
    """For `picture_in_picture`, the small one's corner."""
    size: Annotated[float, Field(ge=0.05, le=0.6)] = 0.28
    """For `picture_in_picture`, the small one's share of the frame's width and height."""


class LayoutResult(ToolResult):
    asset: str
    """The take."""
    layout: Layout | Literal["speaker"]
    members: tuple[str, ...]
    """Those that are shown, in order."""


class SetLayout(BuiltInTool[LayoutArgs]):
    """Choose what a take shows: one member, a camera over a screen, two side by side or stacked, or a grid.

    It needs `sync`.
    """

    name = "set_layout"
    effect = Effect.EDIT
    Args = LayoutArgs
    Result = LayoutResult

    def footprint(self, args: LayoutArgs) -> Footprint:
        return args.footprint

    def describe(self, args: LayoutArgs) -> str:
        of = f" of {listed(args.members)}" if args.members else ""
        return f"lay out {args.where}: {args.layout.replace('_', ' ')}{of}"

    async def run(self, args: LayoutArgs, ctx: Context) -> Done:
        return await lay_out(args, ctx)


async def lay_out(args: LayoutArgs, ctx: Context) -> Done:
    name, take = _take(args, ctx.project, args.members or ())
    _check_cameras(name, take, args.members or ())
    if (layout := args.layout) == "auto":
        if args.members:
            raise Refusal("`auto` chooses the members itself.", "Leave out `members`, or name a layout.")
        layout = "picture_in_picture" if len(videos_of(take)) > 1 and screen_of(take) else "full"
        if layout == "full" and 1 < len((await take_sound(ctx.media, name, take.media)).turns) <= len(videos_of(take)):
            switched = await _switched(SwitchArgs(asset=name, clip=args.clip), ctx)
            return replace(switched, result=LayoutResult.model_validate(switched.result))
    members = _shown(layout, name, take, args.members)
    view = View(layout=layout, members=members, fit=args.fit, place=args.place, size=args.size)
    summary = [f"{_subject(args, name)} shows {view.describe()}", *_put(ctx.project, name, args.clip, view)]
    return Done("; ".join(summary), LayoutResult(asset=name, layout=layout, members=members))


class SwitchArgs(_ViewArgs):
    cameras: Annotated[dict[Name, Name], Field(max_length=MOST_MEMBERS)] | None = None
    """For each microphone or speaker, the camera that shows them. By default it goes by their names, or their sound."""
    min_shot: Seconds = _SHORTEST_SHOT
    """Seconds for which someone must speak, with nobody else doing so, to be shown."""


class SwitchResult(LayoutResult):
    cameras: dict[str, str]
    """For each microphone, the camera that shows its speaker."""
    switches: int
    """How often the picture changes in the whole take."""


class SwitchSpeakers(BuiltInTool[SwitchArgs]):
    """Have a take show whoever speaks. Each speaker needs a microphone of their own, or a camera that is near them."""

    name = "switch_speakers"
    effect = Effect.EDIT
    Args = SwitchArgs
    Result = SwitchResult

    def footprint(self, args: SwitchArgs) -> Footprint:
        return args.footprint

    def describe(self, args: SwitchArgs) -> str:
        return f"show whoever speaks in {args.where}"

    async def run(self, args: SwitchArgs, ctx: Context) -> Done:
        return await _switched(args, ctx)


async def _switched(args: SwitchArgs, ctx: Context) -> Done:
    name, take = _take(args, ctx.project, [*(args.cameras or {}).values()])
    _check_cameras(name, take, list(dict.fromkeys((args.cameras or {}).values())))
    sound = await take_sound(ctx.media, name, take.media)
    by_speaker = {member.speaker: member.recorder for member in take.members if member.speaker}
    given = {by_speaker.get(speaker, speaker): camera for speaker, camera in (args.cameras or {}).items()}
    _check_speakers(name, take, sound, given)
    filmed, assumed = cameras_of_speakers(take, sound, given)
    shown = list(dict.fromkeys(filmed.values()))
    turns = {
        camera: [turn for it in filmed if filmed[it] == camera for turn in in_seconds(sound.turns[it])]
        for camera in shown
    }
    shots = speakers.switches(turns, args.min_shot) or [(Fraction(0), shown[0])]
    ctx.project.put(Switches(cameras=shown, cuts=[(round(at * 1000), shown.index(it)) for at, it in shots]), name)
    notes = _put(ctx.project, name, args.clip, View(layout="speaker"))
    pairs = listed([f"{camera} for {speaker}" if camera != speaker else camera for speaker, camera in filmed.items()])
    summary = f"{_subject(args, name)} shows whoever speaks, in {counted(len(shots), 'shot')}: {pairs}"
    result = SwitchResult(asset=name, layout="speaker", members=shown, cameras=filmed, switches=len(shots) - 1)
    warning = f"the camera of {listed(assumed)} was taken by the order of the files: if it is wrong, give `cameras`"
    return Done("; ".join([summary, *notes]), result, warnings=[warning] if assumed else [])


def _subject(args: _ViewArgs, take: str) -> str:
    """A take's first clip has its name."""
    return f"the clip {args.clip}" if args.clip else f"all of {take}"


def _take(args: _ViewArgs, project: Project, members: Sequence[str]) -> tuple[str, Asset]:
    name = args.asset
    if args.clip:
        of_clip = project.get(Clip, args.clip).asset
        if not of_clip or name not in (None, of_clip):
            raise Refusal(f"{args.clip} is not a clip of {name or 'a take'}.", "`studiobay show` lists the clips.")
        name = of_clip
    if name is None:
        if not (takes := members_by_take(project)):
            raise Refusal(f"{project.name} has no take.", "Make one with `sync`, of recordings that ran together.")
        if len(fitting := [it for it in takes if takes[it] >= set(members)] or list(takes)) > 1:
            raise Refusal(f"{project.name} has several takes.", f"Give `asset`. {did_you_mean('', fitting)}")
        [name] = fitting
    if not (take := project.get(Asset, name)).members:
        raise Refusal(f"{name} is one recording, not a take.", "Make a take with `sync`, or use `add_overlay`.")
    return name, take


def _check_cameras(name: str, take: Asset, members: Sequence[str]) -> None:
    if not (known := videos_of(take)):
        raise Refusal(f"{name} has no picture.", "Sync its microphones with a camera or a screen.")
    for member in (member for member in members if member not in known):
        if first := next((it.continues for it in cameras(take) if it.asset == member), None):
            raise Refusal(
                f"{member} is a later file of the same camera as {first}.", f"Name {first}, which stands for both."
            )
        raise Refusal(f"{name} has no video `{member}`.", did_you_mean(member, known))
    if len(set(members)) < len(members):
        raise Refusal("`members` names a video twice.", "Name each once.")


def _check_speakers(name: str, take: Asset, sound: TakeSound, given: Mapping[str, str]) -> None:
    if len(sound.turns) < 2:
        raise Refusal(
            f"Who speaks in {name} cannot be told: it has no two heard members with a voice each.",
            "If each speaker had a microphone, `sync` again with those as `sound`. Or else use `set_layout` on clips.",
        )
    if len(videos_of(take)) < 2:
        raise Refusal(f"{name} has only one video.", "There is nothing to switch between.")
    for speaker in given.keys() - sound.turns.keys():
        raise Refusal(f"Nobody speaks into `{speaker}` in {name}.", did_you_mean(speaker, sound.turns))


def _shown(layout: Layout, name: str, take: Asset, given: Sequence[str] | None) -> Sequence[str]:
    usual = [cameras(take)[0].recorder] if layout == "full" else videos_of(take)
    if layout == "stacked":
        usual = sorted(usual, key=lambda name: name != screen_of(take))
    if layout == "picture_in_picture":
        small = given if given and len(given) == 1 else ()
        others = [it for it in usual if it not in small] or usual
        large = screen if (screen := screen_of(take)) and screen in others else others[-1]
        usual = [large, *(it for it in usual if it != large)]
        given = [large, *small] if small and large not in small else given
    fewest, most = {"full": (1, 1), "side_by_side": (2, 2), "stacked": (2, 2)}.get(layout, (2, MOST_MEMBERS))
    if not fewest <= len(members := given or usual[:most]) <= most:
        needed = counted(fewest, "video") + (" or more" if fewest < most else "")
        has = f"`members` names {len(members)}" if given else f"{name} has {len(members)}"
        raise Refusal(f"`{layout}` shows {needed}, but {has}.", f"Its videos are {listed(videos_of(take))}.")
    return members


def _put(project: Project, name: str, clip: str | None, view: View) -> list[str]:
    if clip:
        project.put(project.get(Clip, clip).but(view=view), clip)
        return []
    project.put(TakeView(view=view), name)
    own = [id for id, one in project.peek_all(Clip).items() if one.asset == name and one.view]
    for id in own:
        project.put(project.get(Clip, id).but(view=None), id)
    return [f"that replaces the layout of {counted(len(own), 'clip')}"] if own else []
