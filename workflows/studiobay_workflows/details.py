"""A run's page in the Temporal web UI, which renders lists, links and code blocks, but tables badly."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from studiobay.decision import Gate
from studiobay.money import dollars, to_micros
from studiobay.status import Status
from studiobay_workflows.calling import ui_text

_WINDOW = 20
"""Steps listed. The page is rebuilt at every step, so its cost must not grow with the plan."""

_MARKS = {"started": "▶", "done": "✓", "skipped": "–", "failed": "✗", "gate": "⏸"}


def details(status: Status, steps: Sequence[tuple[str, str]], marks: Mapping[str, str], current: int) -> str:
    headline = f"**{status.state}** · {_escaped(status.project)} · {status.steps_done} of {status.steps_total} steps"
    first = max(0, min(current - _WINDOW // 2, len(steps) - _WINDOW))
    listed = (
        f"- {_MARKS.get(marks.get(id, ''), '·')} `{id}` {_escaped(summary)}"
        for id, summary in steps[first : first + _WINDOW]
    )
    parts = [
        f"{headline} · spent {dollars(to_micros(status.spent_usd))}",
        ui_text(status.note, 1000),
        *(part for gate in status.gates for part in _gate(gate)),
        *(f"Problem: {ui_text(str(problem), 1000)}" for problem in status.problems[:10]),
        *(f"Ignored a decision: {ui_text(ignored.reason, 300)}" for ignored in status.ignored_decisions[-3:]),
        "\n".join(listed),
    ]
    return "\n\n".join(filter(None, parts))


def _gate(gate: Gate) -> Iterator[str]:
    yield f"**Waiting at `{gate.id}`** to {ui_text(gate.summary)}, until {gate.expires_at:%Y-%m-%d %H:%M} UTC."
    yield f"[Open the review page]({gate.review_url}), or send the signal `decide` with this, and your name in `by`:"
    decision = {"gate": gate.id, "digest": gate.digest, "decision": "approve", "by": "operator"}
    yield f"```json\n{json.dumps(decision, indent=2)}\n```"
    if gate.signers:
        yield "It also needs a `signature`, which `studiobay approve RUN --key FILE` makes."


_escaped = lru_cache(maxsize=4096)(ui_text)
