"""Whoever takes a brief: the built-in agents, or a baseline."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from benchmarks.briefs.brief import Brief
from benchmarks.briefs.checks import questions_in
from benchmarks.briefs.projects import Projects
from studiobay.acts.rules import MODEL_REQUEST
from studiobay_activities.models import conversations
from studiobay_client import ProductionRequest, Run
from studiobay_worker.background import meanwhile


@dataclass(frozen=True)
class Attempt:
    state: str = "completed"
    problem: str = ""
    questions: tuple[str, ...] = ()
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    spent_usd: float = 0


Editor = Callable[[Projects, Brief], Awaitable[Attempt]]


async def agents(projects: Projects, brief: Brief, *, max_requests: int) -> Attempt:
    """They get the brief's words and its budget, and nothing of its check. The run is named after the brief."""
    loop = {"kind": "agent_loop", "request": brief.words, "max_requests": max_requests}
    work = {"plan": {"steps": [loop]}} if brief.through == "loop" else {"request": brief.words}
    request = ProductionRequest(project=brief.name, budget_usd=brief.budget_usd, **work)
    run = await projects.client.start(request, id=brief.name)
    async with meanwhile(_halt_beyond(max_requests, projects, run)):
        status = await run.wait()
    if status.state == "waiting":  # Nobody is here to decide.
        await run.halt(by="briefs", reason="it waited at a gate")
        status = await run.result()
    records = await projects.client.audit(brief.name)
    asked = [
        record.details
        for record in records
        if record.details.get("tool") == MODEL_REQUEST and record.event in ("executed", "aborted")
    ]
    return Attempt(
        state=status.state,
        problem=status.problems[0].message if status.problems else "",
        questions=status.questions,
        requests=len(asked),
        input_tokens=sum(details.get("input_tokens", 0) for details in asked),
        output_tokens=sum(details.get("output_tokens", 0) for details in asked),
        spent_usd=status.spent_usd,
    )


async def _halt_beyond(max_requests: int, projects: Projects, run: Run) -> None:
    """A producer that was supplied `max_requests` would have to write a loop, so its run is capped from outside."""
    while await projects.services.engine.store.query(conversations.count, run.id) <= max_requests:
        await asyncio.sleep(0.2)
    await run.halt(by="briefs", reason=f"it made more than {max_requests} requests")


async def nothing(projects: Projects, brief: Brief) -> Attempt:
    return Attempt()


async def at_random(projects: Projects, brief: Brief, *, seed: int = 0) -> Attempt:
    """One to three cuts, each of up to a fifth of the episode."""
    dice, seconds = random.Random(f"{brief.name} {seed}"), (await projects.client.show(brief.name)).seconds
    cuts = []
    for _ in range(dice.randint(1, 3) if seconds else 0):
        length = dice.uniform(0.5, seconds / 5)
        start, seconds = dice.uniform(0, seconds - length), seconds - length
        cuts.append({"tool": "cut_range", "start": round(start, 2), "end": round(start + length, 2)})
    await projects.call(brief, cuts, actor="random")
    return Attempt()


async def solution(projects: Projects, brief: Brief) -> Attempt:
    await projects.call(brief, brief.solution, actor="solution")
    return Attempt(questions=questions_in(brief.solution_says))
