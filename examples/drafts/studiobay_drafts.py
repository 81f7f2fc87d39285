"""A plugin with a real outside effect: it creates a draft over HTTP, and its inverse deletes the draft."""

import asyncio
import os

import urllib3

from studiobay import Context, Done, Effect, Footprint, Input, Json, Plugin, Refusal, Tool


class DraftArgs(Input):
    title: str
    """The draft's headline."""
    text: str = ""
    """Its body."""


class CreateDraft(Tool[DraftArgs]):
    """Create a draft post for the episode."""

    name = "create_draft"
    effect = Effect.OUTSIDE
    inverse = "deletes the draft"
    Args = DraftArgs

    def footprint(self, args: DraftArgs) -> Footprint:
        return Footprint()

    async def prepare(self, args: DraftArgs, ctx: Context) -> Json:
        # The draft is named before it exists, so a retry replaces it and the inverse can always find it.
        return {"draft": ctx.key}

    async def run(self, args: DraftArgs, ctx: Context) -> Done:
        await ctx.confirm()
        await send("PUT", ctx.inverse["draft"], args.model_dump())
        return Done(f"created the draft “{args.title}”", ctx.inverse)

    async def undo(self, inverse: Json, ctx: Context) -> None:
        await send("DELETE", inverse["draft"])


async def send(method: str, draft: str, body: Json | None = None) -> None:
    # From the worker's environment, never from arguments: those are kept in Temporal's history.
    url, token = os.environ.get("DRAFTS_URL"), os.environ.get("DRAFTS_TOKEN")
    if not (url and token):
        raise Refusal("The drafts service is not set up.", "Give the worker DRAFTS_URL and DRAFTS_TOKEN.")
    options = {"json": body, "headers": {"Authorization": f"Bearer {token}"}, "timeout": 30, "retries": False}
    status = (await asyncio.to_thread(urllib3.request, method, f"{url}/drafts/{draft}", **options)).status
    if status == 429 or status >= 500:
        raise ConnectionError(f"The drafts service answered {status}")  # Anything but a Refusal is retried.
    if status >= 300 and (method, status) != ("DELETE", 404):
        raise Refusal(f"The drafts service answered {status}.", "Check DRAFTS_URL and DRAFTS_TOKEN.")


plugin = Plugin(tools=[CreateDraft()])
