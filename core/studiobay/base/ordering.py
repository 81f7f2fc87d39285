"""Each clip carries its own position, so that placing or moving one writes no other.

Positions compare as tuples. Each ends in a stamp that no other act uses, so a clip that an undo brings back never
ties with one placed since.
"""

Position = tuple[int, ...]


def between(low: Position | None, high: Position | None, stamp: int) -> Position:
    """A position after `low` and before `high`, where None is the timeline's edge."""
    if high is None:
        return (low[0] + 1 if low else 0, stamp)
    low = low or ()
    shared = next((index for index, (a, b) in enumerate(zip(low, high, strict=False)) if a != b), len(low))
    if shared == len(low):
        return (*low, high[shared] - 1, stamp)
    if high[shared] - low[shared] > 1:
        return (*low[:shared], low[shared] + 1, stamp)
    deeper = low[shared + 1] + 1 if shared + 1 < len(low) else 0
    return (*low[: shared + 1], deeper, stamp)
