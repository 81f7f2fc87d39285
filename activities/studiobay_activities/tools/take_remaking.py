"""What stays when a take is made again under its name."""

from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction

from studiobay.acts.project import Project
from studiobay.base.media import MediaStore
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.base.times import clock
from studiobay.video.clips import Asset, Clip
from studiobay.video.recorders import videos_of
from studiobay.video.takes import Switches, TakeView
from studiobay.video.transcript import Transcribed
from studiobay.video.visuals import Overlay
from studiobay_activities.speech.stored import take_sound

_NUDGE = Fraction(1, 2)


async def with_earlier(given: Json, name: str, earlier: Asset, members: Collection[str], media: MediaStore) -> Json:
    """`sync`'s arguments, with those that were given before for members that are still there."""
    before: Json = {}
    with suppress(Refusal):  # Its file is damaged, which this mends.
        before = (await take_sound(media, name, earlier.media)).given
    merged = {
        "offsets": {it: at for it, at in before.get("offsets", {}).items() if it in members} | given.get("offsets", {}),
        "speakers": {it: who for it, who in before.get("speakers", {}).items() if it in members}
        | given.get("speakers", {}),
        "sound": given.get("sound") or [it for it in before.get("sound", ()) if it in members],
        "picture": given.get("picture") or (before.get("picture") if before.get("picture") in members else None),
    }
    return {argument: value for argument, value in merged.items() if value}


def make_way(project: Project, name: str, earlier: Asset, take: Asset, *, has_new_picture: bool) -> None:
    """Cuts and words are in the take's time, so it may be made again only if what is heard in it stays where it is."""
    users: list[Clip | Overlay] = [*project.peek_all(Clip).values(), *project.peek_all(Overlay).values()]
    ends = [user.end for user in users if user.asset == name]
    now = {member.media: member.offset for member in take.members}
    fixed = [it for it in earlier.members if it.heard] or [it for it in earlier.members if it.seen]
    moves = [abs(now[it.media] - it.offset) for it in fixed if it.media in now]
    hint = "Give the new take another `name`, or undo those edits first."
    if (ends or project.peek(Transcribed, name)) and (not moves or max(moves) > _NUDGE):
        raise Refusal(f"{name} is placed or transcribed already, and this would move its sound.", hint)
    if max(ends, default=0) > take.seconds + _NUDGE:
        raise Refusal(f"{name} is placed up to {clock(max(ends))}, and would now end at {clock(take.seconds)}.", hint)
    if has_new_picture or not set(videos_of(take)) >= set(videos_of(earlier)):
        project.remove(TakeView, name)
        project.remove(Switches, name)
