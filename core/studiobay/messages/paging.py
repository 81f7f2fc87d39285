"""Reading every page of a reply."""

from collections.abc import Awaitable, Callable

from studiobay.messages.port import In, Out
from studiobay.messages.replies import Page


async def whole(ask: Callable[[In], Awaitable[Out]], request: In) -> Out:
    """The first reply, with the lists of all later pages added to its own."""
    first = page = await ask(request)
    while isinstance(page, Page) and page.next is not None:
        page = await ask(request.model_copy(update={"after": page.next}))
        for name, items in page:
            if isinstance(items, list):
                getattr(first, name).extend(items)
    return first.model_copy(update={"next": None}) if isinstance(first, Page) else first
