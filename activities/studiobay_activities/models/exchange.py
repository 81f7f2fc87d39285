"""One attempt at one model request:  guards and reservation ─▶ request ─▶ answer, cost and audit together.

An attempt that dies between the two commits leaves its reservation charged, which is how a lost answer is paid for.
"""

import asyncio
from datetime import timedelta
from typing import NoReturn
from uuid import uuid4

from pydantic_ai import ModelMessage

from studiobay.acts.calls import TryAgain
from studiobay.acts.footprint import Footprint
from studiobay.acts.guards import ALLOW, Ruling, Verdict
from studiobay.acts.project import Project
from studiobay.acts.rules import MODEL_REQUEST
from studiobay.acts.tool import Effect
from studiobay.base.model import Json
from studiobay.base.money import Micros
from studiobay.base.problems import Refusal
from studiobay.messages.agents import Answer, Question
from studiobay.video.timeline import Timeline
from studiobay_activities.concurrency.loops import on_own_loop, shared
from studiobay_activities.models import conversations, messages, prompt_facts
from studiobay_activities.models.pictures import with_pictures
from studiobay_activities.models.plan_form import PlanForm
from studiobay_activities.models.provider import Failure, Provider
from studiobay_activities.models.toolset import Form, ReviewForm, RoleToolset
from studiobay_activities.services import Services
from studiobay_activities.speech.stored import references
from studiobay_engine.seam.approvals import is_approved
from studiobay_engine.seam.verdicts import enforce, verdict_on
from studiobay_engine.store import audit, gates, leases, spend
from studiobay_engine.store.database import in_a_thread

_LONGEST_PAUSE_S = 120
_CHARGED_ATTEMPTS = 2
_UNPRICED_REQUESTS = 50


class Exchange:
    def __init__(self, services: Services, provider: Provider, question: Question, project: Project) -> None:
        self._services, self._store = services, services.engine.store
        self._provider = provider
        self._question = question
        self._project = project
        self._run = question.lease.run
        self._reservation = uuid4().hex
        """Each attempt has its own, since the provider charges for each."""

    async def answer(self, attempt: int) -> Answer:
        question, provider = self._question, self._provider
        form = await asyncio.to_thread(self._form)
        engine, transcribed = self._services.engine, bool(references(self._project))
        toolset = RoleToolset(question, engine.tools, form, transcribed, engine.limits.agents_may)
        parameters = await asyncio.to_thread(toolset.parameters, json_schema=provider.settings.answers == "json_schema")
        before = await asyncio.to_thread(self._conversation)
        facts = None if question.after else prompt_facts.as_data(await self._facts(form))
        request = messages.next_request(question, before, facts)
        sent = await with_pictures([*before, request], self._services.engine.media, can_see=provider.takes_images)

        reserved = provider.reservation(messages.input_tokens(sent, parameters))
        verdict = await in_a_thread(self._reserve, reserved)
        enforce(verdict, question.id)
        if verdict.ruling is Ruling.PAUSE:
            return Answer(paused=verdict.reason or "a guard asks for it")
        try:
            response = messages.storable(await provider.request(sent, parameters))
        except Failure as failure:
            await in_a_thread(self._record_failure, failure)
            self._retry_or_refuse(failure, attempt)
        answer = await asyncio.to_thread(toolset.read, response)
        details = {"input_tokens": response.usage.input_tokens, "output_tokens": response.usage.output_tokens}
        return await in_a_thread(self._keep, [request, response], answer, provider.cost(response), details)

    def _form(self) -> Form | None:
        question, services = self._question, self._services
        if question.role == "producer":
            return PlanForm(
                services.engine.tools,
                services.channels,
                question.commission,
                question.authority,
                bool(Timeline(self._project).seconds),
            )
        return ReviewForm() if question.role == "reviewer" else None

    def _conversation(self) -> list[ModelMessage]:
        with self._store.connection() as db:
            return messages.loaded(conversations.messages_through(db, self._question.after))

    async def _facts(self, form: Form | None) -> Json:
        question = self._question

        def records() -> Json:
            with self._store.reading(self._project.name) as tx:
                history = prompt_facts.history(tx) if question.role == "system_agent" else {}
                return history | prompt_facts.budgets(tx, self._run, question.authority)

        facts = await on_own_loop(prompt_facts.contents(self._project, shared(self._services.engine.media)))
        if isinstance(form, PlanForm):
            facts["sources"] = {
                label: await prompt_facts.source_facts(self._services, src) for label, src in form.sources.items()
            }
            facts["supplied"] = question.commission.parameters
        if question.role in ("producer", "system_agent"):
            facts |= await asyncio.to_thread(records)
        return facts

    def _reserve(self, amount: Micros) -> Verdict:
        question = self._question
        with self._store.writing(self._project.name) as tx:
            leases.fence(tx, question.lease)
            verdict = verdict_on(
                self._services.engine,
                tx,
                run=self._run,
                step=question.id,
                tool=MODEL_REQUEST,
                effect=Effect.READ,
                args={"model": self._provider.name, "role": question.role},
                footprint=Footprint(),
                authority=question.authority.narrowed(actor=question.role),
                project=self._project,
                cost=amount,
            )
            if verdict.ruling is Ruling.ALLOW and not self._provider.is_priced:
                verdict = _without_a_price(conversations.count(tx.db, self._run))
            if verdict.ruling is Ruling.PAUSE and (gate := gates.find(tx.db, self._run, question.id)):
                verdict = ALLOW if is_approved(gate) else verdict
            if verdict.ruling is Ruling.ALLOW:
                spend.reserve(tx, self._reservation, self._run, question.id, amount)
            return verdict

    def _keep(self, pair: list[ModelMessage], answer: Answer, cost: Micros | None, details: Json) -> Answer:
        """It is not fenced: the money is spent, whoever holds the project by now."""
        question = self._question
        with self._store.writing(self._project.name) as tx:
            if cost is not None:
                spend.settle(tx, self._reservation, cost)
            details |= {"step": question.id, "tool": MODEL_REQUEST, "model": self._provider.name, "cost": cost}
            audit.record(tx, "executed", self._run, f"asked the {question.role}, {_summary(answer)}", **details)
            if first := conversations.answer_to(tx.db, question.key):
                return first
            conversations.add(tx.db, question.key, question.after, self._run, messages.dumped(pair), answer)
            return answer

    def _record_failure(self, failure: Failure) -> None:
        question = self._question
        with self._store.writing(self._project.name) as tx:
            if not failure.served:
                spend.settle(tx, self._reservation, 0)
            text = f"asked the {question.role} in vain. {failure.message}"
            audit.record(tx, "aborted", self._run, text, step=question.id, tool=MODEL_REQUEST)

    def _retry_or_refuse(self, failure: Failure, attempt: int) -> NoReturn:
        attempts = self._provider.settings.attempts
        allowed = min(attempts, _CHARGED_ATTEMPTS) if failure.served else attempts
        if not failure.passing or attempt >= allowed:
            raise Refusal(failure.message + (f" It was tried {attempt} times." if attempt > 1 else ""), failure.hint)
        pause = 3 ** (attempt - 1) if failure.retry_after_s is None else failure.retry_after_s
        raise TryAgain(failure.message, timedelta(seconds=min(max(pause, 0.01), _LONGEST_PAUSE_S))) from None


def _without_a_price(requests: int) -> Verdict:
    """No budget can hold a model whose price is not known, so its requests are counted instead."""
    if not requests or requests % _UNPRICED_REQUESTS:
        return ALLOW
    return Verdict(Ruling.PAUSE, f"the run has made {requests:,} requests to a model whose price is not known")


def _summary(answer: Answer) -> str:
    if answer.calls:
        return "who called " + ", ".join(call.tool for call in answer.calls)
    if answer.output and "accepted" in answer.output:
        return f"who {'accepted' if answer.output['accepted'] else 'rejected'} the cut: {answer.output['feedback']}"
    return f"whose answer was not usable: {answer.problems[0]}" if answer.problems else "who answered"
