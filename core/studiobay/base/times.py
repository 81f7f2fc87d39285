"""Time is exact: seconds at the edges, fractions and frames inside."""

import math
import re
from datetime import date, datetime
from datetime import time as time_of_day
from fractions import Fraction
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

LONGEST_SECONDS = 100 * 3600

STANDARD_RATES = (
    *(Fraction(rate * 1000, 1001) for rate in (24, 30, 60)),
    *(Fraction(rate) for rate in (24, 25, 30, 48, 50, 60)),
)

_CLOCK = re.compile(r"(?:(?:(?P<h>\d{1,3}):)?(?P<m>\d{1,4}):)?(?P<s>\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})\s*s?", re.ASCII)


def parse_seconds(value: Any) -> Fraction:
    """Read seconds, `M:SS` or `H:MM:SS`, each with an optional fraction."""
    if isinstance(value, str) and (parts := _CLOCK.fullmatch(value.strip().lower())):
        hours, minutes, seconds = (Fraction(part or 0) for part in parts.groups())
        if (parts["m"] and seconds >= 60) or (parts["h"] and minutes >= 60):
            raise ValueError("Minutes and seconds after a colon must be below 60")
        time = hours * 3600 + minutes * 60 + seconds
    elif isinstance(value, int | Fraction) and not isinstance(value, bool):
        time = Fraction(value)
    elif isinstance(value, float) and math.isfinite(value):
        time = Fraction(repr(value))
    else:
        raise ValueError("Write a time as seconds (90.5), M:SS (1:30.5) or H:MM:SS, with a point before any fraction")
    if not 0 <= time <= LONGEST_SECONDS:
        raise ValueError(f"A time must be between 0 and {LONGEST_SECONDS // 3600} hours")
    return time


Seconds = Annotated[
    Fraction,
    PlainValidator(parse_seconds),
    PlainSerializer(float, return_type=float),
    WithJsonSchema({"anyOf": [{"type": "number", "minimum": 0}, {"type": "string"}]}),
]
"""A time as people and models write it."""


def _parse_signed(value: Any) -> Fraction:
    if isinstance(value, str) and value.strip().startswith(("-", "−")):
        return -parse_seconds(value.strip()[1:])
    return -parse_seconds(-value) if isinstance(value, int | float | Fraction) and value < 0 else parse_seconds(value)


SignedSeconds = Annotated[
    Fraction,
    PlainValidator(_parse_signed),
    PlainSerializer(float, return_type=float),
    WithJsonSchema({"anyOf": [{"type": "number"}, {"type": "string"}]}),
]


def nearest_frame(time: Fraction, rate: Fraction) -> int:
    return math.floor(time * rate + Fraction(1, 2))


def on_frame(time: Fraction, rate: Fraction) -> Fraction:
    return nearest_frame(time, rate) / rate


def standard_rate(rate: Fraction) -> Fraction:
    return min(STANDARD_RATES, key=lambda standard: abs(standard - rate))


def clock(time: Fraction | float) -> str:
    """`0:04`, `1:02.5` or `1:00:00`: to a hundredth of a second."""
    minutes, hundredths = divmod(round(time * 100), 6000)
    hours, minutes = divmod(minutes, 60)
    seconds = f"{hundredths / 100:05.2f}".rstrip("0").rstrip(".")
    return f"{hours}:{minutes:02}:{seconds}" if hours else f"{minutes}:{seconds}"


def parse_moment(text: str) -> datetime | None:
    """ISO 8601. A day alone means its end."""
    text = text.strip().upper()
    try:
        if len(text) <= len("YYYY-MM-DD"):
            return datetime.combine(date.fromisoformat(text), time_of_day.max) if "-" in text else None
        return datetime.fromisoformat(text)
    except ValueError:
        return None
