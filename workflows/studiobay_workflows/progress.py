"""What a run shows of itself: its status, its events, and its page in the Temporal web UI."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from temporalio import workflow
from temporalio.common import SearchAttributeKey

from studiobay.acts.decision import Gate, IgnoredDecision
from studiobay.acts.stored_results import stored_result
from studiobay.base.model import Json
from studiobay.base.spelling import shortened
from studiobay.messages.internal import RunFacts
from studiobay.messages.results import MOST_RESULT_BYTES, size_of
from studiobay.messages.status import Event, EventKind, Progress, Status
from studiobay.plans.compiled import CompiledPlan, leaves
from studiobay_workflows.details import details

PROJECT = SearchAttributeKey.for_keyword("StudioProject")
STATE = SearchAttributeKey.for_keyword("StudioState")

_MOST_IGNORED = 20
_EVENTS_A_PAGE = 500


class Pause(NamedTuple):
    """A step that waits for something other than a decision."""

    note: str
    is_long: bool
    unresolved: int | None = None


class RunProgress:
    def __init__(self, run: str, project: str) -> None:
        self.status = Status(run=run, project=project, state="running")
        self.searchable = False
        self._events: list[Event] = []
        self._steps: list[tuple[str, str]] = []
        self._marks: dict[str, EventKind] = {}
        self._place: dict[str, int] = {}
        self._pauses: list[Pause] = []
        self._current = 0
        self._result_bytes = 0
        self._indexed: str | None = None
        self._loop = asyncio.get_running_loop()

    def update(self, **changes: Any) -> None:
        # A worker that shuts down leaves its cached runs to the garbage collector, which runs their `finally` blocks.
        if not workflow.in_workflow() or asyncio.get_running_loop() is not self._loop:
            return
        self.status = self.status.model_copy(update=changes)
        # Upserting an attribute that the server does not know would wedge the workflow.
        if self.searchable and self.status.state != self._indexed:
            self._indexed = self.status.state
            workflow.upsert_search_attributes([PROJECT.value_set(self.status.project), STATE.value_set(self._indexed)])
        workflow.set_current_details(details(self.status, self._steps, self._marks, self._current))

    def learn(self, facts: RunFacts | None) -> None:
        if facts:
            self.update(**{name: value for name, value in facts if name != "live" or value is not None})

    def keep_result(self, step: str, result: Json) -> None:
        size = size_of(result)
        is_too_large = self._result_bytes + size > MOST_RESULT_BYTES and size > size_of(
            stored_result(self.status.run, step)
        )
        self._result_bytes += 0 if is_too_large else size
        self.status.results[step] = stored_result(self.status.run, step) if is_too_large else result

    def plan(self, plan: CompiledPlan, under: str | None = None) -> None:
        """A sub-plan's steps go `under` the step that composed it. Any other plan replaces the one before."""
        at = slice(self._place[under] + 1, self._place[under] + 1) if under else slice(None)
        self._steps[at] = [(step.id, step.summary) for step in leaves(plan.steps)]
        self._place = {id: place for place, (id, _) in enumerate(self._steps)}
        if under:
            self.tell("note", "the producer planned: " + "; ".join(step.summary for step in plan.steps), under)
        else:
            self.tell("planned", plan.request or "")
        self.update(steps_total=len(self._steps))

    def tell(self, kind: EventKind, text: str, step: str | None = None) -> None:
        self._events.append(Event(kind=kind, text=shortened(text, 1000), step=step))
        if step in self._place and kind in ("started", "done", "skipped", "failed", "gate"):
            self._marks[step], self._current = kind, self._place[step]
            self.update(steps_done=self.status.steps_done + (kind in ("done", "skipped")))

    def show_gates(self, gates: tuple[Gate, ...]) -> None:
        self.update(gates=gates, state="waiting" if gates or any(it.is_long for it in self._pauses) else "running")

    @contextmanager
    def paused(self, pause: Pause) -> Iterator[None]:
        self._show_pauses([*self._pauses, pause])
        try:
            yield
        finally:
            self._show_pauses([other for other in self._pauses if other is not pause])

    def _show_pauses(self, pauses: list[Pause]) -> None:
        self._pauses = pauses
        unresolved = tuple(it.unresolved for it in pauses if it.unresolved)
        self.update(note=" ".join(dict.fromkeys(it.note for it in pauses)), unresolved=unresolved)
        self.show_gates(self.status.gates)

    def ignore(self, ignored: IgnoredDecision) -> None:
        self.update(ignored_decisions=(*self.status.ignored_decisions, ignored)[-_MOST_IGNORED:])

    def page(self, status: Status, after: int) -> Progress:
        events = self._events[after : after + _EVENTS_A_PAGE]
        seen = after + len(events)
        return Progress(status=status, events=tuple(events), next=seen, more=seen < len(self._events))
