"""Replies that come in pages."""

from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from studiobay.base.model import Input
from studiobay.base.problems import Reply

In = TypeVar("In", bound=BaseModel)
Out = TypeVar("Out", bound=BaseModel)


class Paged(Input):
    after: Annotated[int, Field(ge=0, le=2**31 - 1)] = 0
    """The `next` of the page before."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 500
    """The most items in each of a page's lists."""


class Page(Reply):
    """Its lists go on in the next page."""

    next: int | None = None
    """Ask again with this as `after`. The last page has null."""


async def whole(ask: Callable[[In], Awaitable[Out]], request: In) -> Out:
    """The first reply, with the lists of all later pages added to its own."""
    first = page = await ask(request)
    while isinstance(page, Page) and page.next is not None:
        page = await ask(request.model_copy(update={"after": page.next}))
        for name, items in page:
            if isinstance(items, list):
                getattr(first, name).extend(items)
    return first.model_copy(update={"next": None}) if isinstance(first, Page) else first
