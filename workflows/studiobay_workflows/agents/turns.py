"""The agents of one step. They share its budget, its cap on requests and its numbering."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from studiobay.acts.authority import Authority
from studiobay.acts.calls import Lease, Stop
from studiobay.acts.requests import CompensationRequest
from studiobay.acts.stored_results import is_stored_result
from studiobay.base.media import MediaRef, pictures_in
from studiobay.base.model import Json
from studiobay.base.ordering import Position
from studiobay.base.problems import Problem, Refusal
from studiobay.base.spelling import counted, one_line, shortened
from studiobay.messages.agents import (
    ASK_MODEL,
    SUBAGENTS,
    UNDO_EDIT,
    Answer,
    Commission,
    Question,
    Role,
    ToolCall,
    ToolReply,
)
from studiobay.messages.internal import StepOutcome
from studiobay.plans.compiled import CompiledTool
from studiobay_workflows.activity_calls import ask
from studiobay_workflows.dispatch import Dispatcher
from studiobay_workflows.reversal import reverse

_LONGEST_COMPLAINT = 8000


@dataclass
class Conversation:
    role: Role
    authority: Authority
    commission: Commission = field(default_factory=Commission)
    last: str | None = None


class StepAgents:
    def __init__(self, dispatcher: Dispatcher, step: str, place: Position, most_requests: int) -> None:
        self._dispatcher = dispatcher
        self._progress = dispatcher.progress
        self._step = step
        self._place = place
        self._most_requests = most_requests
        self._requests = 0
        self._calls = 0
        self._edits: list[int] = []

    async def turn(self, conversation: Conversation, text: str, image: MediaRef | None = None) -> Answer:
        """Says `text`, then runs the agent's calls until it answers with none."""
        answer = await self._ask(conversation, text=text, image=image)
        while answer.calls:
            replies = [await self._reply(call, answer.authority) for call in answer.calls]
            answer = await self._ask(conversation, replies=replies)
        return answer

    def placed(self, step: CompiledTool) -> CompiledTool:
        """A call's id is its place among the step's calls, never the id that a model gave it."""
        index, self._calls = self._calls, self._calls + 1
        return step.model_copy(update={"id": f"{self._step}.s{index}_{step.tool}", "place": (*self._place, index)})

    async def _call(self, step: CompiledTool, authority: Authority) -> StepOutcome:
        outcome = await self._dispatcher.call(step, authority)
        # In the histories of the first format, a render has an entry.
        if outcome.entry and outcome.changed and step.tool != "render":
            self._edits.append(outcome.entry)
        return outcome

    async def _ask(self, conversation: Conversation, **new: Any) -> Answer:
        if self._requests == self._most_requests:
            message = (
                f"The agents made {counted(self._requests, 'model request')} and did not finish. The work is kept."
            )
            raise Stop("halted", Problem(message=message, hint="Raise `max_requests`.", step=self._step))
        self._requests += 1
        role, id = conversation.role, f"{self._step}.request{self._requests}"

        async def put(lease: Lease) -> tuple[str, Answer]:
            self._dispatcher.check()
            asker = {"role": role, "authority": conversation.authority, "commission": conversation.commission}
            question = Question.model_validate({"lease": lease, "id": id, "after": conversation.last, **asker, **new})
            return question.key, await ask(ASK_MODEL, question, f"Ask the {_spoken(role)}")

        key, answer = await self._dispatcher.holder.holding(put)
        if answer.paused:
            await self._dispatcher.ask_a_person(id, "step", f"ask the {_spoken(role)}", answer.paused, {"request": key})
            key, answer = await self._dispatcher.holder.holding(put)
        conversation.last = key
        self._progress.learn(answer.facts)
        return answer

    async def _reply(self, call: ToolCall, authority: Authority) -> ToolReply:
        """Whatever goes wrong with a call is the agent's to read and mend. A model that fails ends the step."""
        who, step = _spoken(authority.actor), call.step and self.placed(call.step)
        try:
            if step is None:
                raise Refusal.of(list(call.problems))
            outcome = await (self._undo if step.tool == UNDO_EDIT else self._call)(step, authority)
        except Refusal as refusal:
            reason = complaint([problem.model_copy(update={"step": None}) for problem in refusal.problems])
            self._progress.tell(
                "call",
                f"{who}: could not {step.summary if step else f'call {call.tool}'}. {one_line(reason)}",
                self._step,
            )
            return ToolReply(text=reason, failed=True)
        if subagent := next((role for role in SUBAGENTS if role == step.tool), None):
            self._progress.tell("call", f"{who}: {step.summary}", self._step)
            return _json(await self._delegate(subagent, step.args["task"], authority))
        self._progress.tell("call", f"{who}: {outcome.summary}", self._step)
        result = (
            {"note": "The result is too large. Ask for less."} if is_stored_result(outcome.result) else outcome.result
        )
        return _json({"done": outcome.summary, **({"entry": outcome.entry} if outcome.entry else {}), **result})

    async def _delegate(self, role: Role, task: str, authority: Authority) -> Json:
        before = len(self._edits)
        answer = await self.turn(Conversation(role, authority), task)
        return {"answer": answer.text, "entries": self._edits[before:]}

    async def _undo(self, step: CompiledTool, authority: Authority) -> StepOutcome:
        entry = step.args.get("entry") or next(reversed(self._edits), None)
        if entry not in self._edits:
            own = ", ".join(map(str, self._edits[-20:]))
            raise Refusal(
                "You can undo only your own edits.", f"The latest are entries {own}." if own else "None stands."
            )
        await self._call(
            step.model_copy(update={"args": {"entry": entry}, "summary": f"undo entry {entry}"}), authority
        )
        holder = self._dispatcher.holder
        report = await reverse(holder, "undo", CompensationRequest(project=holder.project, entry=entry))
        if report.problems:
            raise Refusal.of(list(report.problems))
        self._edits.remove(entry)
        (act,) = report.acts
        return StepOutcome(kind="done", summary=f"undid entry {entry} ({act.summary})", result={"changes": act.changes})


def complaint(problems: Sequence[Problem]) -> str:
    return shortened("\n".join(map(str, problems)), _LONGEST_COMPLAINT)


def _json(result: Json) -> ToolReply:
    text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
    return ToolReply(text=text, pictures=tuple(pictures_in(result)))


def _spoken(role: str) -> str:
    return role.replace("_", " ")
