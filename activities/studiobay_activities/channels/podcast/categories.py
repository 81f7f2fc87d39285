"""Apple Podcasts' categories, which other directories use too."""

from studiobay.base.problems import Refusal
from studiobay.base.spelling import did_you_mean

_SUBCATEGORIES = {
    "Arts": "Books, Design, Fashion & Beauty, Food, Performing Arts, Visual Arts",
    "Business": "Careers, Entrepreneurship, Investing, Management, Marketing, Non-Profit",
    "Comedy": "Comedy Interviews, Improv, Stand-Up",
    "Education": "Courses, How To, Language Learning, Self-Improvement",
    "Fiction": "Comedy Fiction, Drama, Science Fiction",
    "Government": "",
    "Health & Fitness": "Alternative Health, Fitness, Medicine, Mental Health, Nutrition, Sexuality",
    "History": "",
    "Kids & Family": "Education for Kids, Parenting, Pets & Animals, Stories for Kids",
    "Leisure": "Animation & Manga, Automotive, Aviation, Crafts, Games, Hobbies, Home & Garden, Video Games",
    "Music": "Music Commentary, Music History, Music Interviews",
    "News": "Business News, Daily News, Entertainment News, News Commentary, Politics, Sports News, Tech News",
    "Religion & Spirituality": "Buddhism, Christianity, Hinduism, Islam, Judaism, Religion, Spirituality",
    "Science": "Astronomy, Chemistry, Earth Sciences, Life Sciences, Mathematics, Natural Sciences, Nature, Physics, "
    "Social Sciences",
    "Society & Culture": "Documentary, Personal Journals, Philosophy, Places & Travel, Relationships",
    "Sports": "Baseball, Basketball, Cricket, Fantasy Sports, Football, Golf, Hockey, Rugby, Running, Soccer, "
    "Swimming, Tennis, Volleyball, Wilderness, Wrestling",
    "TV & Film": "After Shows, Film History, Film Interviews, Film Reviews, TV Reviews",
    "Technology": "",
    "True Crime": "",
}
_PATHS: dict[str, tuple[str, ...]] = {
    **{name: (name,) for name in _SUBCATEGORIES},
    **{inner: (name, inner) for name, listed in _SUBCATEGORIES.items() for inner in listed.split(", ") if inner},
}


def category_path(given: str) -> tuple[str, ...]:
    """`courses` and `Education > Courses` are both Education, then Courses."""
    last = " ".join(given.replace("/", ">").rpartition(">")[2].split())
    wanted = last.lower().replace(" and ", " & ").replace("&amp;", "&")
    if found := next((path for name, path in _PATHS.items() if name.lower() == wanted), None):
        return found
    raise Refusal(f"`{given}` is not one of Apple Podcasts' categories.", did_you_mean(last, _PATHS))
