from enum import StrEnum
from typing import Annotated

from typer import Argument

from studiobay_worker.cli import _output as out
from studiobay_worker.cli._connect import settings


class SchemaName(StrEnum):
    PLAN = "plan"


async def schema(
    part: Annotated[SchemaName | None, Argument(help="Only the plan's, for an editor.", case_sensitive=False)] = None,
) -> None:
    """Print JSON Schema for every workflow, signal, update and query, and for plans with each tool's arguments."""
    from studiobay_worker.plugins import load_plugins
    from studiobay_worker.schema import plan_schema, whole_schema
    from studiobay_worker.storage import open_media
    from studiobay_worker.wiring import tools_of

    out.mode.json, found = True, settings()
    tools = tools_of(found, open_media(found), load_plugins(found))
    out.result(plan_schema(tools) if part else whole_schema(tools))
