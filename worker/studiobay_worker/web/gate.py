"""A gate's page: watch exactly what a yes is for, then decide."""

import asyncio
import shlex
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from studiobay.acts.decision import Choice, Gate
from studiobay.acts.reports import LogLine
from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay.messages.status import Status
from studiobay.video.release import Release, retracted_entry
from studiobay_worker.web.access import gate_holder, remember
from studiobay_worker.web.media import Player, link_to, render_file, render_player, sound_suffix
from studiobay_worker.web.progress import RunView, refuse_long_ended, watch
from studiobay_worker.web.rendering import link, page
from studiobay_worker.web.site import Site, TheSite

router = APIRouter(dependencies=[Depends(gate_holder)])

_NAME_COOKIE = "studiobay-name"
_ENDING_S = 10

Field = Annotated[str, Form()]


@router.get("/gate")
async def show(request: Request, site: TheSite, run: str, gate: str) -> Response:
    return await _page(request, site, run, gate, by=unquote(request.cookies.get(_NAME_COOKIE, "")))


@router.post("/gate")
async def decide(
    request: Request,
    site: TheSite,
    run: str,
    gate: str,
    digest: Field,
    decision: Annotated[Choice, Form()],
    by: Field = "",
    reason: Field = "",
) -> Response:
    by, reason = by.strip(), "\n".join(reason.strip().splitlines())
    objection = await _send(site, run, gate, digest, decision, by, reason)
    if objection is not None:
        return await _page(request, site, run, gate, by=by, reason=reason, objection=objection)
    response = RedirectResponse(f"gate?{request.url.query}", 303)
    remember(request, response, _NAME_COOKIE, quote(by))
    return response


async def _send(site: Site, id: str, gate: str, digest: str, decision: Choice, by: str, reason: str) -> str | None:
    """Why it did not count, if it did not. The digest is the one that the page showed, never the gate's present one."""
    run = site.studio.run(id)
    if (open_gate := _find(await run.status(), gate)) is None:
        return "The gate had closed before it arrived."
    if not by:
        return "Give your name, for the record."
    if decision == "revise" and not reason:
        return "Say in the note what should change: it is what the agents are told."
    try:
        receipt = await run.decide(open_gate.model_copy(update={"digest": digest}), decision, by=by, reason=reason)
    except Refusal as refusal:
        return str(refusal)
    return None if receipt.counted else receipt.reason


async def _page(
    request: Request, site: Site, run: str, id: str, *, by: str, reason: str = "", objection: str | None = None
) -> Response:
    code = 200 if objection is None else 409
    shared: dict[str, Any] = {"objection": objection, "by": by, "reason": reason}
    status = await site.studio.run(run).status()
    if gate := _find(status, id):
        run_view, journal = await asyncio.gather(watch(site, run), site.studio.log(status.project))
        return page(request, "gate", code, **shared, **_open(site, run_view, gate, journal))
    run_view = await _closed(site, run, id)
    refuse_long_ended(request, run_view.status)
    token = request.query_params.get("token")
    live = link("progress", run=run, gate=id, token=token)
    return page(request, "closed", code, **shared, run_view=run_view, gate=id, live=live, links=site.links)


def _find(status: Status, id: str) -> Gate | None:
    """One whose time ran out while no server was up is shown as open for a moment longer."""
    return next((gate for gate in status.gates if gate.id == id and gate.expires_at > datetime.now(UTC)), None)


def _open(site: Site, run_view: RunView, gate: Gate, journal: list[LogLine]) -> dict[str, Any]:
    status, release = run_view.status, None
    with suppress(ValueError):  # Any tool may wait at a gate, with a subject of its own.
        release = Release.model_validate(gate.subject)
    acts = [line for line in journal if line.run == status.run and line.state == "applied"]
    seen = _last_seen(run_view, acts)
    since = gate.subject["since_revision"] if gate.kind == "review" else seen
    return {
        "run_view": run_view,
        "gate": gate,
        "release": release,
        "player": _player(site, status, gate, release),
        "changes": [line for line in acts if line.tool != "render" and (line.revision or 0) > since],
        "notes": [event for event in run_view.events if event.kind in ("verdict", "decided")],
        "seen_before": gate.id.rpartition(".")[0] in _answered(run_view) if gate.kind == "review" else bool(seen),
        "signing": _signing(status.run, gate),
    }


def _answered(run_view: RunView) -> set[str | None]:
    return {event.step for event in run_view.events if event.kind == "decided"}


def _last_seen(run_view: RunView, acts: list[LogLine]) -> int:
    """The last revision made in a loop at whose gate somebody has already answered, or 0."""
    loops = tuple(f"{gate}." for gate in _answered(run_view))
    return max((line.revision or 0 for line in acts if line.step.startswith(loops)), default=0)


def _player(site: Site, status: Status, gate: Gate, release: Release | None) -> Player | None:
    """Where the gate names a file, that very file is played."""

    def signed(ref: MediaRef) -> str:
        return link_to(site, ref, gate.expires_at)

    if release:
        captions = release.captions
        return Player(
            source=signed(release.media),
            poster=signed(release.thumbnail) if release.thumbnail else None,
            captions=signed(captions.media) if captions else None,
            language=captions.language if captions else "",
            chapters=release.chapters,
            sound_suffix=sound_suffix(release.media),
            part=release.part,
        )
    if retracted_entry(gate.subject):
        shown = next((it.media for it in status.live if it.entry == retracted_entry(gate.subject)), None)
        return Player(signed(shown), sound_suffix=sound_suffix(shown)) if shown else None
    if gate.kind == "review":
        return Player(signed(render_file(gate.subject["media"])))
    return render_player(site, status.render, gate.expires_at) if status.render and gate.kind == "step" else None


def _signing(run: str, gate: Gate) -> dict[str, str]:
    """The commands that answer this very gate, and no later one."""
    where = ["--key", "KEY_FILE", "--gate", gate.id, "--digest", gate.digest, *["--"] * run.startswith("-"), run]
    endings: dict[str, list[str]] = {"approve": [], "revise": ["what to change"], "reject": []}
    choices = (choice for choice in endings if choice != "revise" or gate.kind == "review")
    return {choice: shlex.join(["studiobay", choice, *where, *endings[choice]]) for choice in choices}


async def _closed(site: Site, run: str, gate: str) -> RunView:
    """A gate that closed with no decision is ending its run, and the ending says why."""
    run_view = await watch(site, run)
    was_open = any(event.kind == "gate" and event.step == gate for event in run_view.events)
    if run_view.status.ended or run_view.decision_at(gate) or not was_open:
        return run_view
    with suppress(TimeoutError):
        await asyncio.wait_for(site.studio.run(run).result(), _ENDING_S)
    return await watch(site, run)
