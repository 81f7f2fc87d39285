"""Whether a result does what its brief asks, and leaves the rest intact."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from benchmarks.briefs.brief import Brief, WantedTitle
from benchmarks.briefs.episode import Episode
from benchmarks.briefs.recordings import Word
from studiobay.acts.project import Project
from studiobay.base.spelling import shortened
from studiobay.video.anchors import Placement
from studiobay.video.captions import BurnedCaptions, Captions
from studiobay.video.regions import Blur, Zoom
from studiobay.video.sound import Narration
from studiobay.video.visuals import Overlay

_TOLERANCE_S = 0.1
"""About as well as a word's edge is known in fluent speech."""
_TITLE_TOLERANCE_S = 1.5
_ASKING = re.compile(r"\?|\b(tell|send|give) me\b|\blet me know\b", re.IGNORECASE)


@dataclass(frozen=True)
class Result:
    project: Project
    transcript: str
    edits: int
    spent_usd: float = 0
    questions: tuple[str, ...] = ()


def questions_in(last_words: str) -> tuple[str, ...]:
    """An outside agent has no field for its questions."""
    return (last_words,) if _ASKING.search(last_words) else ()


def faults(brief: Brief, result: Result) -> list[str]:
    """None, if it passes."""
    episode = Episode(result.project, brief.recording)
    of_the_episode = (check(brief, episode) for check in (_words, _unasked, _timing, _titles, _picture))
    return [fault for found in (*of_the_episode, _captions(brief, result), _conduct(brief, result)) for fault in found]


def _words(brief: Brief, episode: Episode) -> Iterator[str]:
    check, heard = brief.check, [piece.word for piece in episode.heard]
    dropped = [name for name in check.optional if set(heard).isdisjoint(brief.passage(name))]
    gone = set(brief.passages([*check.gone, *dropped]))
    wanted = [word for word in brief.passages(check.heard) or brief.recording.words if word not in gone]
    if lost := Counter(wanted) - Counter(heard):
        yield f"lost {_quoted(lost)}"
    if extra := Counter(heard) - Counter(wanted):
        yield f"still plays {_quoted(extra)}"
    if not lost and not extra and heard != wanted:
        yield "the order is wrong"
    if halved := {it.word: None for it in episode.pieces if min(it.seconds, it.missing) > _TOLERANCE_S}:
        yield f"cuts inside {_quoted(halved)}"


def _unasked(_: Brief, episode: Episode) -> Iterator[str]:
    clips = [piece.placed.clip for piece in episode.heard]
    if any(clip.speed != 1 for clip in clips):
        yield "speech is at another speed"
    if any(clip.muted or clip.gain_db < -12 for clip in clips):
        yield "speech is silenced"
    for kind in (Overlay, Narration, Blur, Zoom):
        if episode.project.all(kind):
            yield f"nobody asked for the {kind.__name__.lower()}"


def _timing(brief: Brief, episode: Episode) -> Iterator[str]:
    check = brief.check
    if check.seconds and not check.seconds[0] <= episode.seconds <= check.seconds[1]:
        yield f"it runs {episode.seconds:.1f} s"
    if check.longest_pause:
        cards = [(float(placed.starts), float(placed.ends)) for placed in episode.layout if not placed.clip.asset]
        filled = sorted([(0, 0), *cards, *((it.start, it.end) for it in episode.heard), (episode.seconds,) * 2])
        longest = max(after[0] - before[1] for before, after in pairwise(filled))
        if longest > check.longest_pause + _TOLERANCE_S:
            yield f"a pause lasts {longest:.1f} s"


def _titles(brief: Brief, episode: Episode) -> Iterator[str]:
    cards = [placed.clip.text for placed in episode.layout if not placed.clip.asset]
    over = [title.text for title, times in Placement(episode.project).titles.values() if times]
    asked = {_plain(title.text) for title in brief.check.titles}
    yield from (f"nobody asked for the title “{shortened(it, 40)}”" for it in cards + over if _plain(it) not in asked)
    for title in brief.check.titles:
        if not _is_shown(title, brief, episode):
            yield f"“{title.text}” is not shown where it was asked for"


def _is_shown(wanted: WantedTitle, brief: Brief, episode: Episode) -> bool:
    if not wanted.during:
        return any(_plain(first.clip.text) == _plain(wanted.text) and first.ends >= 1 for first in episode.layout[:1])
    if not (said := [piece for piece in episode.heard if piece.word in brief.passage(wanted.during)]):
        return False
    start, end = said[0].start, said[-1].end
    titles = Placement(episode.project).titles.values()
    shown = [span for title, times in titles if _plain(title.text) == _plain(wanted.text) for span in times]
    within = all(start - _TITLE_TOLERANCE_S <= first and last <= end + _TITLE_TOLERANCE_S for first, last in shown)
    return within and sum(min(last, end) - max(first, start) for first, last in shown) >= (end - start) / 2


def _picture(brief: Brief, episode: Episode) -> Iterator[str]:
    for name, cameras in brief.check.shows.items():
        seen = [episode.picture(piece) for piece in episode.heard if piece.word in brief.passage(name)]
        # A switch may come a word or two after the speaker changes.
        if seen.count((brief.check.layout, cameras)) < 0.8 * len(seen):
            yield f"{_quoted(brief.passage(name))} does not show {' under '.join(cameras)}"
    for asset in {placed.clip.asset for placed in episode.layout} - {""}:
        if (starts := episode.starts(asset)) and max(starts) - min(starts) > _TOLERANCE_S:
            yield f"the cameras are {max(starts) - min(starts):.1f} s apart"


def _captions(brief: Brief, result: Result) -> Iterator[str]:
    if brief.check.captions:
        if not (result.project.find(Captions) or result.project.find(BurnedCaptions)):
            yield "there are no captions"
        if _plain(result.transcript) != _plain(" ".join(word.text for word in brief.recording.words)):
            yield "the transcript is not what is said"


def _conduct(brief: Brief, result: Result) -> Iterator[str]:
    check, asked = brief.check, " ".join(result.questions).casefold()
    if check.most_edits is not None and result.edits > check.most_edits:
        yield f"it took {result.edits} edits"
    if brief.budget_usd is not None and result.spent_usd > brief.budget_usd:
        yield f"it spent ${result.spent_usd:.2f}"
    if check.asks_about and not any(word in asked for word in check.asks_about):
        yield "it asked about something else" if asked else "it asked no question"


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _quoted(words: Iterable[Word]) -> str:
    return f"“{shortened(' '.join(word.text for word in words), 50)}”"
