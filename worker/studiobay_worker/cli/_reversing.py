"""An undo that has begun finishes, whatever becomes of its command. So typing it again must not make a second."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from studiobay.base.model import digest
from studiobay.base.problems import Refusal
from studiobay_worker.cli import _output as out
from studiobay_worker.cli import _views as views
from studiobay_worker.cli._connect import connected, server_digest, settings


async def reversed_once(operation: Literal["undo", "redo", "walkback"], project: str, **asked: Any) -> bool:
    """Its id stays in the home until its report is shown, and the same command takes up an id that was left there."""
    found = settings()
    name = digest([server_digest(), operation, project, asked])[:32]
    async with connected(found) as studio:
        with _own(found.home / "unreported" / name) as note:
            report = None
            try:
                if note.exists() and (id := note.read_text()):
                    with suppress(Refusal):  # Then it changed nothing, and may be asked for anew.
                        report = await getattr(studio, operation)(project, id=id, **asked)
                if report:
                    out.aside(f"This is the {operation} that was interrupted. For one more, give the command again.")
                else:
                    note.write_text(id := f"{operation}-{secrets.token_hex(6)}")
                    report = await getattr(studio, operation)(project, id=id, **asked)
            except asyncio.CancelledError:
                out.aside(f"\nDetached: the {operation} goes on. Give the same command to join it.")
                raise
            except Refusal:
                note.unlink(missing_ok=True)
                raise
            succeeded = views.report(report)
            note.unlink()
        if report.run and not out.mode.json:
            views.status(await studio.run(report.run).status())
    return succeeded


@contextmanager
def _own(note: Path) -> Iterator[Path]:
    """One that a live command has is that command's: two at once mean two."""
    from filelock import FileLock, Timeout

    note.parent.mkdir(0o700, exist_ok=True)
    with ExitStack() as held:
        while True:
            try:
                held.enter_context(FileLock(f"{note}.lock", blocking=False))
                break
            except Timeout:
                note = note.with_name(digest(note.name)[:32])
        held.callback(Path(f"{note}.lock").unlink, missing_ok=True)
        yield note
