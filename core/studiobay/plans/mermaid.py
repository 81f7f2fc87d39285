"""A compiled plan as a Mermaid flowchart."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from studiobay.plans.compiled import CompiledGroup, CompiledPlan, CompiledStep


def mermaid(plan: CompiledPlan) -> str:
    gate = [f'  plan{{{{"a yes to the plan"}}}} --> {_node(first)}' for first in plan.steps[:1] if plan.gate]
    return "\n".join(["flowchart TD", *gate, *_lines(plan.steps, in_order=True, indent="  ")])


def _lines(steps: Sequence[CompiledStep], *, in_order: bool, indent: str) -> Iterator[str]:
    for step in steps:
        label = _text(f"{step.id}: {step.summary}" + (f", if {step.when}" if step.when else ""))
        if isinstance(step, CompiledGroup):
            yield f'{indent}subgraph {_node(step)} ["{label}"]'
            yield from _lines(step.steps, in_order=step.kind == "plan", indent=indent + "  ")
            yield f"{indent}end"
        else:
            yes = "then a yes" if step.kind == "agent_loop" else "after a yes"
            yield indent + _node(step) + (f'{{{{"{label}, {yes}"}}}}' if step.gate else f'["{label}"]')
    for first, second in pairwise(steps if in_order else ()):
        yield f"{indent}{_node(first)} --> {_node(second)}"


def _node(step: CompiledStep) -> str:
    return step.id.replace(".", "__")


def _text(text: str) -> str:
    return "".join(char if char.isalnum() or char in " _.,:-–“”" else f"#{ord(char)};" for char in text)
