"""What the requests of one part of the editor keep between them."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from fastapi import Depends, Request


def per_server(make: Callable[[], object]) -> Any:
    """A dependency that is made once for each application."""
    made = WeakKeyDictionary[object, object]()

    async def the_one(request: Request) -> object:
        if request.app not in made:
            made[request.app] = make()
        return made[request.app]

    return Depends(the_one)
