"""Putting all the members of a take on one clock, by their sound and by the offsets that were given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from studiobay.base.problems import Refusal
from studiobay.base.spelling import listed
from studiobay_activities.media.takes.candidates import Line
from studiobay_activities.media.takes.matching import Doubt, match
from studiobay_activities.media.takes.mixing import PACE_STEPS
from studiobay_activities.media.takes.sketch import Sketch

_NUDGED = 0.5
"""Seconds. An offset that is given this near the one that was heard only adjusts it, so the drift still holds."""

Group = dict[str, Line]
"""Members that have sound in common, each with the way from the group's time to its own."""


@dataclass(frozen=True)
class Clock:
    offset: Fraction
    pace: Fraction


def clocks(sketches: Mapping[str, Sketch], given: Mapping[str, Fraction]) -> dict[str, Clock]:
    """By member, with the earliest at 0. Refuses unless the sound or `given` places every one."""
    groups, doubts = _grouped(sketches)
    loose = [group for group in groups if not group.keys() & given.keys()]
    # Offsets count from the earliest member, so if none of those given is 0, the earliest is among the others.
    if len(loose) > (0 if 0 in given.values() else 1):
        raise _unplaced(groups, loose, doubts, sketches, given)
    found = {it: clock for group in groups for it, clock in _placed(group, sketches, given).items()}
    if not loose and (left_out := [name for name in found if name not in given]):
        first = min(left_out, key=lambda name: found[name].offset)
        # Where the sound has placed them all, an offset can only be meant to move its member against the others.
        if 0 not in given.values() or (len(groups) == 1 and found[first].offset < 0):
            [own] = (group for group in groups if first in group)
            found |= _placed(own, sketches, {first: Fraction(0), **given})
    earliest = min(clock.offset for clock in found.values())
    return {name: Clock(found[name].offset - earliest, found[name].pace) for name in sketches}


def _grouped(sketches: Mapping[str, Sketch]) -> tuple[list[Group], dict[str, str]]:
    """Two microphones that share nothing are still joined by a camera that hears both."""
    # The longest overlaps most with the others, which measures their drift best.
    waiting = sorted(sketches, key=lambda name: -sketches[name].seconds)
    groups, doubts = [], {}
    while waiting:
        group, unheard = {waiting[0]: Line(0)}, [waiting.pop(0)]
        for one in unheard:
            for other in list(waiting):
                found = match(sketches[one], sketches[other])
                if isinstance(found, Doubt):
                    doubts[one] = doubts[other] = found.reason.format(one=one, other=other)
                elif found:
                    group[other] = group[one].then(found)
                    waiting.remove(other)
                    unheard.append(other)
        groups.append({name: group[name] for name in sketches if name in group})
    return groups, doubts


def _placed(group: Group, sketches: Mapping[str, Sketch], given: Mapping[str, Fraction]) -> dict[str, Clock]:
    """The take keeps the middle one of the long members' clocks, as the likeliest to be right; of two, the first's."""
    longest = max(sketches[name].seconds for name in group)
    by_pace = sorted((it for it in group if sketches[it].seconds >= longest / 4), key=lambda name: group[name].drift)
    keeper = min(by_pace[(len(by_pace) - 1) // 2 : len(by_pace) // 2 + 1], key=list(group).index)
    lines = {name: group[keeper].inverse.then(line) for name, line in group.items()}
    starts = {name: Fraction(round(line.inverse.lag * 10_000), 10_000) for name, line in lines.items()}
    anchor = min((name for name in given if name in group), key=lambda name: abs(given[name]), default=None)
    shift = -min(starts.values()) if anchor is None else given[anchor] - starts[anchor]
    placed = {}
    for name, line in lines.items():
        offset = given.get(name, starts[name] + shift)
        pace = 1 + line.drift * (abs(offset - starts[name] - shift) <= _NUDGED)
        placed[name] = Clock(offset, Fraction(round(pace * PACE_STEPS), PACE_STEPS))
    return placed


def _unplaced(
    groups: Sequence[Group],
    loose: Sequence[Group],
    doubts: Mapping[str, str],
    sketches: Mapping[str, Sketch],
    given: Mapping[str, Fraction],
) -> Refusal:
    main = max([group for group in groups if group not in loose] or groups, key=len)
    reasons, lost = [], [group for group in loose if group is not main]
    heard = [name for name in main if not sketches[name].is_silent]
    for group in lost:
        if sketches[first := next(iter(group))].is_silent:
            reasons.append(f"{first} has no sound")
        elif not heard:
            reasons.append(f"{listed(list(main))} has no sound")
        else:
            nothing = f"nothing that is heard in {listed(list(group))} is heard in {listed(heard, 'or')}"
            reasons.append(next((doubts[name] for name in group if name in doubts), nothing))
    placed = _placed(main, sketches, given)
    first = min(placed, key=lambda name: placed[name].offset)
    example = ", ".join([f"{first}: {float(placed[first].offset):g}", *(f"{next(iter(it))}: …" for it in lost)])
    return Refusal(
        f"It cannot be told how the recordings line up: {'; '.join(dict.fromkeys(reasons))}.",
        f"Give `offsets`, the second at which each starts, such as {{{example}}}. With `run`: --offset NAME=SECONDS.",
    )
