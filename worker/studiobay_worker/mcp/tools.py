"""Tools and their replies, in MCP's words."""

import base64
import json
from typing import TYPE_CHECKING, Any

from mcp import types
from mcp.server.context import ServerRequestContext

from studiobay.acts.tool import Effect

if TYPE_CHECKING:
    from studiobay_client._agents.definitions import Definition
    from studiobay_client._agents.replies import AgentReply


def described(tool: "Definition") -> types.Tool:
    from studiobay_client._agents.listing import as_listed

    listed = as_listed(tool)
    return types.Tool(
        name=tool.name,
        description=listed.description,
        input_schema=listed.input_schema,
        output_schema=listed.output_schema,
        # Whatever else a call removes or replaces, even a file, its undo brings back.
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect is Effect.READ, destructive_hint=tool.effect is Effect.IRREVERSIBLE
        ),
    )


def result_of(reply: "AgentReply") -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(text=as_text(reply.content))]
    for picture in reply.pictures:
        content.append(types.ImageContent(data=base64.b64encode(picture.data).decode(), mime_type=picture.media_type))
    return types.CallToolResult(content=content, structured_content=reply.content, is_error=reply.is_error)


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class ProgressReporter:
    """It also reports while nothing moves, since clients give up on a call that is silent."""

    def __init__(self, ctx: ServerRequestContext[Any]) -> None:
        self._session = ctx.session
        self._percent = 0.0

    async def __call__(self, fraction: float, note: str) -> None:
        # The protocol has each number be higher than the last.
        self._percent = max(self._percent + (100 - self._percent) * 1e-5, min(100 * fraction, 99.9))
        await self._session.report_progress(self._percent, 100, note or None)
