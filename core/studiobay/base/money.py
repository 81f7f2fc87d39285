"""Money is dollars at the edges and whole millionths of a dollar inside, so that sums are exact."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

Micros = int
Dollars = Annotated[float, Field(ge=0, le=1_000_000)]

_PER_DOLLAR = 1_000_000


def to_micros(usd: float | Decimal) -> Micros:
    return round(Decimal(str(usd)) * _PER_DOLLAR)


def to_usd(micros: Micros) -> float:
    return micros / _PER_DOLLAR


def dollars(micros: Micros) -> str:
    """`$2.00`, with more places only where the amount needs them."""
    whole, fraction = divmod(micros, _PER_DOLLAR)
    return f"${whole:,}.{f'{fraction:06}'.rstrip('0'):0<2}"
