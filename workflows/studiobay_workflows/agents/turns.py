"""The agents of one step. They share its budget, its cap on requests and its numbering."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from temporalio import workflow

from studiobay.acts.authority import Authority
from studiobay.acts.calls import Lease, Stop
from studiobay.acts.requests import CompensationRequest
from studiobay.base.media import MediaRef
from studiobay.base.model import digest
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
from studiobay_workflows.agents import replies
from studiobay_workflows.agents.thrash import Thrash
from studiobay_workflows.dispatch import Dispatcher
from studiobay_workflows.gate import Declined
from studiobay_workflows.reversal import reverse

PLAN_HINT = "Reword the request, or use a template, a plan of your own or a stronger model."
_UNUSABLE_TRIES = 3


@dataclass
class Conversation:
    role: Role
    authority: Authority
    commission: Commission = field(default_factory=Commission)
    last: str | None = None


class StepAgents:
    def __init__(
        self, dispatcher: Dispatcher, step: str, place: Position, most_requests: int, *, has_work: bool = True
    ) -> None:
        """Without `has_work` the run has not begun, so a model's fault refuses it."""
        self._most_requests = most_requests
        self._requests = 0
        self._dispatcher = dispatcher
        self._progress = dispatcher.progress
        self._step = step
        self._place = place
        self._has_work = has_work
        self._calls = 0
        self._edits: list[int] = []

    async def turn(self, conversation: Conversation, text: str, image: MediaRef | None = None) -> Answer:
        """Says `text`, then runs the agent's calls until it answers with none."""
        return await self._turn(conversation, Thrash(), text=text, image=image)

    def giving_up(self, problem: Problem, *more: Problem) -> Exception:
        """Whatever a model or its provider does wrong, the edits that were paid for stay."""
        if not self._has_work:
            return Refusal.of([problem, *more])
        hint = f"The work is kept. {problem.hint} To go on, send the same request{self._on_this_project}."
        return Stop("halted", Problem(message=problem.message, hint=hint, step=self._step), *more)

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

    def asking(self, who: str, questions: Sequence[str]) -> Stop:
        hint = f"Ask again{self._on_this_project * self._has_work}, with the answers in the request."
        message = f"The {who} has {'a question' if len(questions) == 1 else 'questions'}."
        problem = Problem(message=message, hint=f"The work is kept. {hint}" if self._has_work else hint)
        return Stop("needs_clarification", problem.at(self._step if self._has_work else None), questions=(*questions,))

    @property
    def _on_this_project(self) -> str:
        return f" as a new run, with `--project {shlex.quote(self._progress.status.project)}` and no `--replace`"

    async def _turn(self, conversation: Conversation, thrash: Thrash, **opening: Any) -> Answer:
        answer = await self._usable(conversation, thrash, **opening)
        while answer.calls:
            told, in_vain = [], {}
            for call in answer.calls:
                told.append(reply := await self._reply(call, answer.authority, thrash))
                if reply.failed or call.step is None:
                    in_vain[digest([call.tool, call.step.args if call.step else call.arguments_digest])] = reply
            self._check(thrash, conversation, in_vain)
            answer = await self._usable(conversation, thrash, replies=told)
        return answer

    async def _usable(self, conversation: Conversation, thrash: Thrash, **new: Any) -> Answer:
        answer = await self._ask(conversation, **new)
        for tries in count(1):
            if (problem := answer.unusable) is None:
                break
            if not answer.ask_again or tries == _UNUSABLE_TRIES:
                again = f" It was asked {tries} times." if tries > 1 else ""
                raise self.giving_up(problem.model_copy(update={"message": problem.message + again}))
            self._progress.tell("call", f"{_spoken(conversation.role)}: asked again. {problem.message}", self._step)
            self._check(thrash, conversation, {f"unusable{self._requests}": ToolReply(text=str(problem))})
            answer = await self._ask(conversation, text=answer.ask_again)
        return answer

    def _check(self, thrash: Thrash, conversation: Conversation, in_vain: Mapping[str, ToolReply]) -> None:
        if (why := thrash.after(in_vain)) and workflow.patched("thrash-halts"):
            last = shortened(one_line(next(reversed([*in_vain.values()])).text), 300)
            message = f"The {_spoken(conversation.role)} {why}. It was last told: {last}"
            hint = "Reword the request, widen the `envelope`, or use a stronger model."
            raise self.giving_up(Problem(message=message, hint=hint))

    async def _ask(self, conversation: Conversation, **new: Any) -> Answer:
        if self._requests == self._most_requests:
            message = f"The agents made {counted(self._requests, 'model request')} and did not finish."
            is_a_loop = conversation.role != "producer"
            raise self.giving_up(Problem(message=message, hint="Raise `max_requests`." if is_a_loop else PLAN_HINT))
        self._requests += 1
        role, id = conversation.role, f"{self._step}.request{self._requests}"

        async def put(lease: Lease) -> tuple[str, Answer]:
            self._dispatcher.check()
            asker = {"role": role, "authority": conversation.authority, "commission": conversation.commission}
            question = Question.model_validate({"lease": lease, "id": id, "after": conversation.last, **asker, **new})
            try:
                return question.key, await ask(ASK_MODEL, question, f"Ask the {_spoken(role)}")
            except Refusal as refusal:
                if not workflow.patched("a-failed-request-halts"):
                    raise
                raise self.giving_up(*refusal.problems) from None

        key, answer = await self._dispatcher.holder.holding(put)
        if answer.paused:
            await self._dispatcher.ask_a_person(id, "step", f"ask the {_spoken(role)}", answer.paused, {"request": key})
            key, answer = await self._dispatcher.holder.holding(put)
        conversation.last = key
        self._progress.learn(answer.facts)
        if answer.denied:
            raise Refusal.of([answer.denied])
        return answer

    async def _reply(self, call: ToolCall, authority: Authority, thrash: Thrash) -> ToolReply:
        """Whatever goes wrong with a call is the agent's to read and mend."""
        if call.reply is not None:
            return ToolReply(text=call.reply)
        who, step = _spoken(authority.actor), call.step and self.placed(call.step)
        try:
            if step is None:
                raise Refusal.of(list(call.problems))
            outcome = await (self._undo if step.tool == UNDO_EDIT else self._call)(step, authority)
        except Declined as declined:
            return replies.of_decline(declined.decision)
        except Refusal as refusal:
            problems = [problem.model_copy(update={"step": None}) for problem in refusal.problems]
            what = step.summary if step else f"call {call.tool}"
            self._progress.tell("call", f"{who}: could not {what}. {one_line(str(problems[0]))}", self._step)
            return ToolReply(text=replies.complaint(problems), failed=True)
        if call.question:
            raise self.asking(who, [call.question])
        if subagent := next((role for role in SUBAGENTS if role == step.tool), None):
            self._progress.tell("call", f"{who}: {step.summary}", self._step)
            before = len(self._edits)
            answer = await self._turn(Conversation(subagent, authority), thrash, text=step.args["task"])
            return replies.of_result({"answer": answer.text, "entries": self._edits[before:]})
        self._progress.tell("call", f"{who}: {outcome.summary}", self._step)
        if outcome.changed:
            thrash.edited()
        return replies.of_outcome(outcome)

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


def _spoken(role: str) -> str:
    return role.replace("_", " ")
