"""The job as a Burr application, with a persister and forks from a sequence id.

python with_burr.py ep12 inbox/talk.mp4
"""

import asyncio

from burr.core import Application, ApplicationBuilder, State, action
from burr.core.persistence import AsyncInMemoryPersister
from job import Job, open_job

persister = AsyncInMemoryPersister()


@action(reads=[], writes=["entry"])
async def cut(state: State, job: Job) -> State:
    return state.update(entry=await job.cut())


@action(reads=["branch", "title"], writes=["card"])
async def add_card(state: State, job: Job) -> State:
    return state.update(card=await job.add_card(state["branch"], state["title"]))


@action(reads=["branch"], writes=["file"])
async def export(state: State, job: Job) -> State:
    return state.update(file=await job.export(state["branch"]))


async def application(job: Job, **fork: object) -> Application:
    return await (
        ApplicationBuilder()
        .with_actions(cut=cut.bind(job=job), add_card=add_card.bind(job=job), export=export.bind(job=job))
        .with_transitions(("cut", "add_card"), ("add_card", "export"))
        .initialize_from(
            persister,
            resume_at_next_action=True,
            default_state={"title": "Thanks", "branch": "a"},
            default_entrypoint="cut",
            **fork,
        )
        .with_state_persister(persister)
        .abuild()
    )


def values(app: Application) -> dict:
    """Without Burr's own."""
    return {name: value for name, value in app.state.items() if not name.startswith("__")}


async def main() -> None:
    async with open_job("burr") as job:
        first = await application(job)
        await first.arun(halt_after=["export"])
        await job.show("Ran", values(first))

        after_cut = {"fork_from_app_id": first.uid, "fork_from_sequence_id": 0}
        replay = await application(job, **after_cut)
        await job.show("Rewound: the runtime went back, and the world did not", values(replay))

        # Both actions after the fork run again, and their calls get the first replies.
        await replay.arun(halt_after=["export"])
        await job.show("Replayed: nothing is doubled", values(replay))

        other = await application(job, **after_cut, override_state_values={"title": "Goodbye", "branch": "b"})
        await job.take_back(after=other.state["entry"])
        await other.arun(halt_after=["export"])
        await job.show("Chose again: the first branch is taken back", values(other))

        await job.undo()
        await job.show("Undone: the project and the file are as they were", values(other))


if __name__ == "__main__":
    asyncio.run(main())
