"""The rules about a plan's order, which need nothing but each step's declaration."""

from collections.abc import Iterator, Mapping, Sequence

from studiobay.acts.footprint import Footprint, covers, id_of, in_words, kind_of, overlap, patterns_covering
from studiobay.acts.project import Derived, derived_kinds
from studiobay.acts.tool import Effect
from studiobay.base.problems import Problem
from studiobay.base.spelling import did_you_mean
from studiobay.plans.compiled import CompiledGroup, CompiledStep, CompiledTool, leaves, walk

_MOST_KEYS_OF_A_GROUP = 20


def order_problems(steps: Sequence[CompiledStep], keys: set[str], made: Mapping[str, Derived]) -> list[Problem]:
    """`keys` are those that the project has, and `made` the derived cells that are up to date."""
    parallel = (step for step in walk(steps) if isinstance(step, CompiledGroup) and step.kind == "parallel")
    made_ahead = (kind for kind in derived_kinds().values() if kind.made_by)  # Others, by the step that needs them.
    return [
        *_unmet_needs(leaves(steps), keys),
        *(it for kind in made_ahead for it in _stale(kind, leaves(steps), keys, made.get(kind.kind))),
        *_after_irreversible(leaves(steps)),
        *(problem for group in parallel for problem in _races(group)),
    ]


def _effect(step: CompiledStep) -> Effect:
    return step.effect if isinstance(step, CompiledTool) else Effect.EDIT


def _unmet_needs(steps: list[CompiledStep], keys: set[str]) -> Iterator[Problem]:
    possible = set(keys)
    for step in steps:
        for key in step.footprint.needs:
            if key not in derived_kinds() and possible.isdisjoint(patterns_covering(key)):
                names = (id_of(other) for other in possible if kind_of(other) == kind_of(key))
                message = f"There will be no {kind_of(key)} `{id_of(key)}`."
                yield Problem(message=message, hint=did_you_mean(id_of(key), names), step=step.id)
        possible.update(step.footprint.writes)


def _stale(kind: type[Derived], steps: list[CompiledStep], keys: set[str], made: Derived | None) -> Iterator[Problem]:
    there, hint = set(keys), f"Add a `{kind.made_by}` step just before this one."
    stale = None if made else f"The project has no {kind.kind} of its {kind.source_name}."
    if part := made and kind.which_part(made):  # Whoever wrote the plan may not know of it.
        stale = f"The project has no {kind.kind} of all of its {kind.source_name}, only a part: {part}."
    for step in steps:
        if kind.key() in step.footprint.needs and stale:
            yield Problem(message=stale, hint=hint, step=step.id)
        if not isinstance(step, CompiledTool) and step.kind == "compose":
            stale = None  # Its sub-plan may well make one. If it does not, the step that needs it refuses.
        elif kind.is_outdated_by(step.footprint, there):
            stale = f"No {kind.kind} shows the {kind.source_name} as {step.id} leaves it."
        elif kind.key() in step.footprint.writes:
            stale = None
        there.update(step.footprint.writes_given(there))
        there.difference_update(step.footprint.removes)


def _after_irreversible(steps: list[CompiledStep]) -> Iterator[Problem]:
    first = None
    for step in steps:
        if _effect(step) is Effect.IRREVERSIBLE:
            first = first or step.id
        elif first and _effect(step).is_act:
            message = f"This step is reversible, but comes after {first}, which is not."
            yield Problem(message=message, hint=f"Move it before {first}, or into a run of its own.", step=step.id)


def _races(group: CompiledGroup) -> Iterator[Problem]:
    hint = "Run them one after the other."
    read: dict[str, str] = {}
    written: dict[str, str] = {}
    for step in group.steps:
        mine = step.footprint
        for theirs, touched in ((written, (*mine.readable, *mine.outside)), (read, mine.writes)):
            if key := overlap(frozenset(theirs), frozenset(touched)):
                other = next(id for pattern, id in theirs.items() if overlap([pattern], [key]))
                what = "the whole project" if covers([key], "any/key") else in_words(key)
                message = f"It runs beside {other}, and one writes what the other uses: {what}."
                yield Problem(message=message, hint=hint, step=step.id)
                break
        read |= dict.fromkeys(mine.readable, step.id)
        written |= dict.fromkeys(mine.touched, step.id)
    if written:
        for step in leaves(group.steps):
            if step.gate:
                message = "A step that waits at a gate cannot run beside steps that change the project."
                yield Problem(message=message, hint=hint, step=step.id)


def combined(steps: Sequence[CompiledStep]) -> Footprint:
    return Footprint(
        reads=tuple({key: None for step in steps for key in (*step.footprint.needs, *step.footprint.reads)}),
        writes=tuple({key: None for step in steps for key in step.footprint.writes}),
        outside=tuple({key: None for step in steps for key in step.footprint.outside}),
    )


def in_brief(steps: Sequence[CompiledStep]) -> list[CompiledStep]:
    """Once they are checked, large groups name only kinds of key. Or each level of a plan would repeat all its keys."""

    def kinds(keys: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(f"{kind_of(key)}/*" if id_of(key) else key for key in keys))

    def brief(group: CompiledGroup) -> CompiledGroup:
        parts = {part: kinds(keys) if len(keys) > _MOST_KEYS_OF_A_GROUP else keys for part, keys in group.footprint}
        return group.model_copy(update={"footprint": Footprint(**parts), "steps": in_brief(group.steps)})

    return [brief(step) if isinstance(step, CompiledGroup) else step for step in steps]
