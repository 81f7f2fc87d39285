"""What a reply or a status has in place of a result that is too large for it."""

import shlex

from studiobay.base.model import Json


def stored_result(run: str, step: str) -> Json:
    hint = f"Read it with `{shlex.join(['studiobay', 'result', run, step])}`, or `ReadResult`."
    return {"too_large": True, "run": run, "step": step, "hint": hint}


def is_stored_result(result: Json) -> bool:
    return result.keys() == {"too_large", "run", "step", "hint"}
