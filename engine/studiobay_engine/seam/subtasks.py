"""Naming and running a call's subtasks. They only save time, so whatever goes wrong is left for the act to meet."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic_core import to_jsonable_python

from studiobay.acts.calls import Attempt, Call
from studiobay.acts.project import Project
from studiobay.acts.subtasks import MOST_SUBTASK_BYTES, MOST_SUBTASKS, SplitCall, Subtask, Subtasks
from studiobay.acts.tool import Tool
from studiobay.base.media import MediaStore
from studiobay.base.model import Json, canonical
from studiobay.base.problems import Refusal, parse
from studiobay_engine.seam.components import Components
from studiobay_engine.seam.context import ActContext
from studiobay_engine.seam.failures import failure, log
from studiobay_engine.seam.open_act import OpenAct
from studiobay_engine.seam.time_limits import in_time
from studiobay_engine.store import cells
from studiobay_engine.store.outages import Outage


@dataclass
class _Context:
    project: Project
    media: MediaStore
    report: Callable[[float, str], None]

    def progress(self, fraction: float, note: str = "") -> None:
        self.report(fraction, note)


def may_split(engine: Components, call: Call) -> bool:
    return call.may_split and type(engine.tool(call.step.tool, call.step.version)).subtasks is not Tool.subtasks


async def name_subtasks(engine: Components, act: OpenAct, attempt: Attempt) -> Subtasks | None:
    tool, entry = act.tool, act.entry
    ctx = _Context(ActContext.of(engine, act, attempt).project, engine.media, attempt.progress)
    try:
        work = to_jsonable_python(await in_time(tool.name, act.time_limit_s, tool.subtasks(act.args, ctx)))
        if len(work) > MOST_SUBTASKS:
            raise ValueError(f"It names {len(work):,} subtasks, and the most is {MOST_SUBTASKS}")
        call = SplitCall(
            run=entry.run,
            project=act.lease.project,
            revision=entry.inverse.revision,
            tool=tool.name,
            version=tool.version,
            args=entry.args,
            time_limit_s=act.time_limit_s,
        )
        for one in work:
            _check_size([entry.args, one])
        return Subtasks(call=call, work=work) if work else None
    except Outage:
        raise
    except Refusal:
        return None
    except Exception:
        log.exception("going on without subtasks")
        return None


async def run_subtask(engine: Components, subtask: Subtask, attempt: Attempt) -> Json:
    """It takes no lease and writes nothing to the store."""
    call = subtask.call
    tool = engine.tool(call.tool, call.version)

    project = await engine.store.read(call.project, cells.project_at, call.revision, call.run)
    try:
        work = tool.run_subtask(
            parse(tool.Args, call.args), subtask.work, _Context(project, engine.media, attempt.progress)
        )
        result = dict(to_jsonable_python(await in_time(tool.name, call.time_limit_s, work)) or {})
        _check_size(result)
    except (Outage, Refusal):
        raise
    except Exception as error:
        log.exception("subtask failed")
        raise Refusal.of([failure(error)]) from error
    return dict(engine.store.redactor.data(result))


def _check_size(data: object) -> None:
    if (size := len(canonical(data).encode())) > MOST_SUBTASK_BYTES:
        raise ValueError(f"A subtask's data is {size:,} bytes, and the most is {MOST_SUBTASK_BYTES:,}")
