"""What YouTube accepts, checked before anything is sent."""

from collections.abc import Iterator

from studiobay.base.problems import Problem
from studiobay.base.spelling import did_you_mean
from studiobay.base.times import clock
from studiobay.video.release import Listing, Release

_TITLE_CHARACTERS = 100
_DESCRIPTION_BYTES = 5000
_TAG_CHARACTERS = 500
_LONGEST_SECONDS = 12 * 3600

_CATEGORIES = {
    "Film & Animation": "1",
    "Autos & Vehicles": "2",
    "Music": "10",
    "Pets & Animals": "15",
    "Sports": "17",
    "Travel & Events": "19",
    "Gaming": "20",
    "People & Blogs": "22",
    "Comedy": "23",
    "Entertainment": "24",
    "News & Politics": "25",
    "Howto & Style": "26",
    "Education": "27",
    "Science & Technology": "28",
    "Nonprofits & Activism": "29",
}


def category_id(category: str) -> str | None:
    """For a category's name or number."""
    wanted = " ".join(category.lower().split()).replace(" and ", " & ")
    return next((number for name, number in _CATEGORIES.items() if wanted in (name.lower(), number)), None)


def limit_problems(listing: Listing) -> Iterator[Problem]:
    # YouTube counts a separator between tags, and quotation marks round each that holds a space.
    tag_characters = len(",".join(listing.tags)) + 2 * sum(" " in tag for tag in listing.tags)
    with_chapters = " with its chapters" if isinstance(listing, Release) and listing.chapters else ""
    for what, size, most, unit in (
        ("The title", len(listing.title), _TITLE_CHARACTERS, "characters"),
        (f"The description{with_chapters}", len(listing.description.encode()), _DESCRIPTION_BYTES, "bytes"),
        ("The list of tags", tag_characters, _TAG_CHARACTERS, "characters, counting commas and quotes"),
    ):
        if size > most:
            yield Problem(message=f"{what} has {size:,} {unit}; YouTube takes {most:,}.", hint="Shorten it.")
    for what, text in (("title", listing.title), ("description", listing.description), ("tags", "".join(listing.tags))):
        if "<" in text or ">" in text:
            yield Problem(message=f"YouTube takes no `<` or `>` in the {what}.", hint="Use words, or another sign.")
    if listing.category and not category_id(listing.category):
        hint = did_you_mean(listing.category, _CATEGORIES)
        yield Problem(message=f"YouTube has no category `{listing.category}`.", hint=hint)
    if isinstance(listing, Release) and listing.seconds > _LONGEST_SECONDS:
        message = f"The episode lasts {clock(listing.seconds)}; YouTube takes {clock(_LONGEST_SECONDS)}."
        yield Problem(message=message, hint="Publish it in parts.")
