"""One stream of structured logs: readable at a terminal, JSON anywhere else, and redacted either way."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

import structlog
from structlog.typing import EventDict, Processor

from studiobay.redaction import Redactor

_FILE_BYTES = 10 << 20


def start_logging(redactor: Redactor, file: Path | None = None) -> None:
    """To standard error, or to `file` for the worker inside a command, whose terminal is for the run."""

    def redact(_: Any, __: str, event: EventDict) -> EventDict:
        plain = (str, int, float, type(None))
        return {name: redactor.data(value if isinstance(value, plain) else str(value)) for name, value in event.items()}

    stamps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*stamps, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    at_terminal = file is None and sys.stderr.isatty()
    renderer: Processor = structlog.dev.ConsoleRenderer() if at_terminal else structlog.processors.JSONRenderer()
    handler = RotatingFileHandler(file, maxBytes=_FILE_BYTES, backupCount=1) if file else logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamps,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, redact, renderer],
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in "studiobay_activities", "studiobay_worker":
        logging.getLogger(package).setLevel(logging.INFO)
    # It repeats every failed attempt, refusals too, with a traceback. The seam has logged those that are faults.
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)
