"""Options for `scale` and `pad` that fit each frame into a fixed size, in proportion, whatever size it comes in."""

from fractions import Fraction

Options = dict[str, str | int]


def scale_into(size: tuple[int, int], pixel_shape: Fraction = Fraction(1)) -> Options:
    width, height = size
    shape = f"(dar*{pixel_shape.denominator}/{pixel_shape.numerator})"
    # A frame that only rounding keeps from filling the size gets no bars.
    fills = f"lt(min(abs({height}*{shape}-{width}),abs({width}/{shape}-{height})),2)"
    return {
        "w": f"if({fills},{width},min({width},max(2,2*round({height}*{shape}/2))))",
        "h": f"if({fills},{height},min({height},max(2,2*round({width}/{shape}/2))))",
        "eval": "frame",
    }


def pad_to(size: tuple[int, int], colour: str = "black") -> Options:
    return {"w": size[0], "h": size[1], "x": "(ow-iw)/2", "y": "(oh-ih)/2", "color": colour, "eval": "frame"}


def written(name: str, options: Options) -> str:
    """As a filter in a graph."""
    return f"{name}=" + ":".join(f"{option}='{value}'" for option, value in options.items())
