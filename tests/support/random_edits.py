"""One edit of the main track, chosen by the dice."""

from contextlib import suppress
from fractions import Fraction

from studiobay.base.problems import Refusal
from studiobay.video import edits
from studiobay.video.clips import Clip


async def random_edit(studio, dice, origins):
    """`origins` has, for each clip, the placing that it is a piece of. The project does not know that."""
    clips = studio.project.all(Clip)
    id, other = dice.choice(list(clips)), dice.choice([None, *clips])
    first, last = sorted(round(dice.uniform(float(clips[id].start), float(clips[id].end)), 3) for _ in range(2))

    async def cut_out():
        ctx = studio.context(split := studio.tools["split_clip"], split.Args(clip=id, at=0))
        edits.cut_out(ctx.project, id, [(Fraction(str(first)), Fraction(str((first + last) / 2)))])
        studio.cells = {key: text for key, text in (studio.cells | ctx.project.changes).items() if text}

    choices = [
        cut_out,
        lambda: studio.split_clip(clip=id, at=first),
        lambda: studio.trim_clip(clip=id, **dice.choice([{"start": first}, {"end": last}])),
        lambda: studio.move_clip(clip=id, before=other),
        lambda: studio.set_speed(clip=id, speed=dice.choice([0.25, 0.7, 1, 1.5, 2, 16])),
        lambda: studio.fade_clip(clip=id, crossfade=0.3),
        lambda: studio.set_format(rate=dice.choice([10, 24, 29.97, 60])),
        lambda: studio.add_title_card(text=f"Card {studio.revision}", seconds=0.3, before=other),
        *([lambda: studio.remove_clip(clip=id)] if len(clips) > 2 else []),
    ]
    with suppress(Refusal):
        await dice.choice(choices)()
    now = studio.project.all(Clip)
    origins |= {new: origins[id] if now[new].asset else new for new in now.keys() - clips.keys()}
