"""Parsing XML that anyone may have written."""

from collections.abc import Callable, Container
from itertools import count
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from studiobay_activities.interchange.reading.limits import (
    DEEPEST,
    MOST_ELEMENTS,
    MOST_EXPANDED_BYTES,
    MOST_ITEMS,
    Unreadable,
    too_large,
)

_ELEMENT_BYTES = 50
_NEVER_READ = ("bookmark", "metadata")


def parse_xml(content: bytes, encoding: str | None) -> Element:
    """Nothing outside the file is ever read, and nothing in it is expanded. `encoding` overrides what it declares."""
    tree, parser, elements, depth = TreeBuilder(), expat.ParserCreate(encoding), count(1), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > DEEPEST:
            raise Unreadable(f"nests elements more than {DEEPEST} deep")
        if next(elements) > MOST_ELEMENTS:
            raise too_large(f"has more than {MOST_ELEMENTS:,} elements")
        tree.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        tree.end(tag)

    def refuse(*_: object) -> None:
        raise Unreadable("declares or uses XML entities or attribute defaults, which no editor writes")

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, tree.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = parser.AttlistDeclHandler = refuse
    parser.buffer_text = True
    try:
        parser.Parse(content if encoding else content.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise Unreadable(f"is not well-formed XML ({error})") from None
    return tree.close()


def check_expansion(root: Element, items: Container[str], referred: Callable[[Element], Element | None]) -> None:
    """Timelines that use each other can stand for billions of clips in a small file. Each is measured only once."""
    measured: dict[Element, tuple[int, int, int]] = {}

    def measure(element: Element, depth: int) -> tuple[int, int, int]:
        """Its items, its bytes, and the depth of what is in it."""
        if element.tag in _NEVER_READ:
            return 0, _ELEMENT_BYTES, 0
        if element not in measured and depth <= DEEPEST:
            clips, size, deep = int(element.tag in items), _ELEMENT_BYTES + len(element.text or ""), 0
            size += sum(map(len, element.attrib.values()))
            for inner in element if (other := referred(element)) is None else (*element, other):
                more_clips, more_size, its_depth = measure(inner, depth + 1)
                clips, size, deep = clips + more_clips, size + more_size, max(deep, its_depth + 1)
            measured[element] = clips, size, deep
        clips, size, deep = measured.get(element, (0, 0, 0))
        if depth + deep > DEEPEST:
            raise Unreadable("nests clips too deeply, or in themselves", "Flatten them.")
        if clips > MOST_ITEMS:
            raise too_large(f"has more than {MOST_ITEMS:,} clips")
        if size > MOST_EXPANDED_BYTES:
            raise too_large(f"would be over {MOST_EXPANDED_BYTES // 10**6} MB with its nested clips written out")
        return clips, size, deep

    measure(root, 0)
