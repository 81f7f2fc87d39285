"""The job as a LangGraph graph, with a checkpointer and time travel.

python with_langgraph.py ep12 inbox/talk.mp4
"""

import asyncio
from typing import TypedDict

from job import Job, open_job
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime


class State(TypedDict, total=False):
    title: str
    branch: str
    entry: int
    card: str
    file: str


async def cut(state: State, runtime: Runtime[Job]) -> State:
    return {"entry": await runtime.context.cut()}


async def add_card(state: State, runtime: Runtime[Job]) -> State:
    return {"card": await runtime.context.add_card(state["branch"], state["title"])}


async def export(state: State, runtime: Runtime[Job]) -> State:
    return {"file": await runtime.context.export(state["branch"])}


graph = (
    StateGraph(State, context_schema=Job)
    .add_sequence([cut, add_card, export])
    .add_edge(START, "cut")
    .compile(checkpointer=InMemorySaver())
)


async def main() -> None:
    async with open_job("langgraph") as job:
        thread = {"configurable": {"thread_id": job.session.id}}
        await job.show("Ran", await graph.ainvoke({"title": "Thanks", "branch": "a"}, thread, context=job))

        past = await anext(it async for it in graph.aget_state_history(thread) if it.next == ("add_card",))
        await job.show("Rewound: the runtime went back, and the world did not", past.values)

        # Both nodes after the checkpoint run again, and their calls get the first replies.
        await job.show("Replayed: nothing is doubled", await graph.ainvoke(None, past.config, context=job))

        await job.take_back(after=past.values["entry"])
        fork = await graph.aupdate_state(past.config, {"title": "Goodbye", "branch": "b"})
        state = await graph.ainvoke(None, fork, context=job)
        await job.show("Chose again: the first branch is taken back", state)

        await job.undo()
        await job.show("Undone: the project and the file are as they were", state)


if __name__ == "__main__":
    asyncio.run(main())
