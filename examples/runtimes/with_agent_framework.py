"""The job as a workflow of Microsoft's Agent Framework, restored from the checkpoint at which it asks for a title.

python with_agent_framework.py ep12 inbox/talk.mp4
"""

import asyncio
from typing import Never

from agent_framework import (
    Executor,
    InMemoryCheckpointStorage,
    Workflow,
    WorkflowBuilder,
    WorkflowContext,
    handler,
    response_handler,
)
from job import Job, open_job

storage = InMemoryCheckpointStorage()


class Step(Executor):
    def __init__(self, id: str, job: Job) -> None:
        super().__init__(id=id)
        self.job = job


class Cut(Step):
    @handler
    async def cut(self, state: dict, ctx: WorkflowContext) -> None:
        await ctx.request_info(state | {"entry": await self.job.cut()}, dict, request_id="title")

    @response_handler
    async def chosen(self, state: dict, choice: dict, ctx: WorkflowContext[dict]) -> None:
        await ctx.send_message(state | choice)


class AddCard(Step):
    @handler
    async def add_card(self, state: dict, ctx: WorkflowContext[dict]) -> None:
        await ctx.send_message(state | {"card": await self.job.add_card(state["branch"], state["title"])})


class Export(Step):
    @handler
    async def export(self, state: dict, ctx: WorkflowContext[Never, dict]) -> None:
        await ctx.yield_output(state | {"file": await self.job.export(state["branch"])})


def workflow(job: Job) -> Workflow:
    steps = [Cut("cut", job), AddCard("add_card", job), Export("export", job)]
    builder = WorkflowBuilder(name="episode", start_executor=steps[0], checkpoint_storage=storage)
    return builder.add_chain(steps).build()


async def main() -> None:
    async with open_job("agent-framework") as job:
        await workflow(job).run({})
        asking = await storage.get_latest(workflow_name="episode")

        async def answer(**choice: str) -> dict:
            result = await workflow(job).run(checkpoint_id=asking.checkpoint_id, responses={"title": choice})
            return result.get_outputs()[0]

        await job.show("Ran", await answer(title="Thanks", branch="a"))

        restored = await workflow(job).run(checkpoint_id=asking.checkpoint_id)
        past = restored.get_request_info_events()[0].data
        await job.show("Rewound: the runtime went back, and the world did not", past)

        # Both executors after the checkpoint run again, and their calls get the first replies.
        await job.show("Replayed: nothing is doubled", await answer(title="Thanks", branch="a"))

        await job.take_back(after=past["entry"])
        state = await answer(title="Goodbye", branch="b")
        await job.show("Chose again: the first branch is taken back", state)

        await job.undo()
        await job.show("Undone: the project and the file are as they were", state)


if __name__ == "__main__":
    asyncio.run(main())
