"""How a show's words look."""

from studiobay.acts.cell import Cell


class Style(Cell):
    kind = "studiobay_style"
