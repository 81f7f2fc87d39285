"""One stream of structured logs: readable at a terminal, JSON anywhere else, and redacted either way."""

import logging
import sys
from pathlib import Path
from typing import Any, TextIO

import structlog
from structlog.typing import EventDict, Processor

from studiobay.base.redaction import Redactor
from studiobay_engine.files.private import private_opener

_FILE_BYTES = 10 << 20


def start_logging(redactor: Redactor, file: Path | None = None) -> None:
    """To standard error, or to `file` for the worker inside a command, whose terminal is for the run."""

    def redact(_: Any, __: str, event: EventDict) -> EventDict:
        return {
            name: value if isinstance(value, int | float | None) else redactor.text(str(value))
            for name, value in event.items()
        }

    stream = _appending(file) if file else sys.stderr
    processors: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.format_exc_info,
        redact,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.dev.ConsoleRenderer() if stream.isatty() else structlog.processors.JSONRenderer(),
    ]
    structlog.configure(
        processors=processors,
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.WriteLoggerFactory(stream),
    )
    libraries = logging.StreamHandler(stream)
    without_meta = structlog.stdlib.ProcessorFormatter.remove_processors_meta
    libraries.setFormatter(structlog.stdlib.ProcessorFormatter(processors=[without_meta, *processors]))
    logging.basicConfig(handlers=[libraries], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    # It repeats every failed attempt, refusals too, with a traceback. The seam has logged those that are faults.
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)


def _appending(file: Path) -> TextIO:
    if file.exists() and file.stat().st_size > _FILE_BYTES:
        file.replace(file.with_suffix(".old.log"))
    return open(file, "a", encoding="utf-8", opener=private_opener)
