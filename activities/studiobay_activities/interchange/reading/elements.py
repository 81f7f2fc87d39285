"""Parsing XML that anyone may have written."""

from itertools import count
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from studiobay_activities.interchange.reading.limits import DEEPEST, MOST_ELEMENTS, Unreadable, too_large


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
