"""What a caller's paths may name."""

from collections.abc import Sequence
from pathlib import Path

from studiobay.base.problems import Refusal


def within(roots: Sequence[Path], path: Path, setting: str) -> Path:
    """`path` with `..` and links resolved. Refuses if that leaves the roots, without saying whether it exists."""
    try:
        resolved = path.resolve()
    except (OSError, ValueError, RuntimeError):
        raise Refusal(f"{str(path)!r} is not a usable path.", "Check it for odd characters and link loops.") from None
    if not any(resolved.is_relative_to(root.resolve()) for root in roots):
        listed = ", ".join(map(str, roots)) or "none are set"
        raise Refusal(f"{path} is outside `{setting}` ({listed}).", f"Use a path inside one, or add to `{setting}`.")
    return resolved
