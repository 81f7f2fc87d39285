"""A service of your own that makes episodes with the typed client: `uvicorn service:app`.

It has no login. Put yours in front of it, and take `by` from there.
"""

from contextlib import asynccontextmanager
from typing import Literal

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from studiobay_client import ProductionRequest, Refusal, Status, StudioBay


class Episode(BaseModel):
    sources: list[str]
    title: str


class Answer(BaseModel):
    digest: str
    """That of the gate that the person saw."""
    decision: Literal["approve", "reject"]
    by: str


@asynccontextmanager
async def connected(app: FastAPI):
    yield {"studio": await StudioBay.connect()}


app = FastAPI(lifespan=connected)


@app.exception_handler(Refusal)
async def refused(_: Request, refusal: Refusal) -> JSONResponse:
    return JSONResponse({"detail": str(refusal)}, status_code=409)


@app.put("/episodes/{name}", status_code=202)
async def make(name: str, episode: Episode, request: Request) -> Status:
    """The name is the run's id, so a caller that retries starts nothing twice."""
    order = ProductionRequest(project=name, sources=episode.sources, parameters={"title": episode.title})
    run = await request.state.studio.start(order, id=name)
    return await run.status()


@app.get("/episodes/{name}")
async def look(name: str, request: Request) -> Status:
    return await request.state.studio.run(name).status()


@app.post("/episodes/{name}/decision", status_code=204)
async def decide(name: str, answer: Answer, request: Request) -> None:
    run = request.state.studio.run(name)
    gate = next((gate for gate in (await run.status()).gates if gate.digest == answer.digest), None)
    if gate is None:
        raise HTTPException(409, "That is not what is waiting now.")
    receipt = await run.decide(gate, answer.decision, by=answer.by)
    if not receipt.counted:
        raise HTTPException(409, receipt.reason)
