import asyncio
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from studiobay.base.problems import Refusal
from studiobay_worker.cli import _output as out
from studiobay_worker.cli._reaching import is_at_hand, is_embedded, settings

if TYPE_CHECKING:
    from studiobay_worker.checkup import Check, Finding
    from studiobay_worker.settings import Settings


class Part(StrEnum):
    SERVER = "server"
    STORE = "store"
    MEDIA = "media"
    FFMPEG = "ffmpeg"
    MODELS = "models"
    CHANNELS = "channels"


async def doctor(
    only: Annotated[list[Part] | None, Option(help="Check just this. Repeatable.", case_sensitive=False)] = None,
) -> bool:
    """Check, from this machine, the server, the store, media, ffmpeg, models and channels."""
    from studiobay_worker.checkup import Finding, examine

    found, findings = settings(), list[Finding]()
    only_calls = not (only or is_at_hand(found) or found.database_url or found.media_url)
    for part in dict.fromkeys(only or ([Part.SERVER] if only_calls else Part)):
        try:
            findings += await asyncio.gather(*(examine(found, *check) for check in _checks(found, part)))
        except Refusal as refusal:
            findings.append(Finding(name=part, ready=False, problems=tuple(refusal.problems)))
    report(findings)
    if only_calls:
        out.say("The rest is the workers' own: run this where one runs, or name a part with --only.", dim=True)
    return all(finding.ready for finding in findings)


def report(findings: Sequence["Finding"]) -> None:
    out.result(findings)
    width = max(len(finding.name) for finding in findings)
    for finding in findings:
        told = [finding.detail, *(text for problem in finding.problems for text in (problem.message, problem.hint))]
        words = f"\n{'':{width + 4}}".join(filter(None, told))
        out.say(f"{'✓' if finding.ready else '✗'} {finding.name:{width}}  {words}", fg=None if finding.ready else "red")


def _checks(found: "Settings", part: Part) -> Iterable[tuple[str, "Check"]]:
    from studiobay_worker import checkup

    match part:
        case Part.SERVER:
            return [(part, partial(checkup.embedded, found) if is_embedded() else checkup.server)]
        case Part.STORE:
            return [(part, partial(checkup.store, found))]
        case Part.MEDIA:
            return [(part, partial(checkup.media, found))]
        case Part.FFMPEG:
            return [(part, checkup.ffmpeg)]
        case Part.MODELS:
            return [("model", partial(checkup.language_model, found)), ("speech", partial(checkup.speech, found))]
        case Part.CHANNELS:
            return [(f"channel {name}", probe) for name, probe in checkup.channels(found)]
