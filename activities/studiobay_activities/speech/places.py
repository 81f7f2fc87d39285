"""Where words are in the episode, where a phrase to be corrected is said, and where it has to be left as it is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from studiobay.base.problems import Refusal
from studiobay.base.times import clock
from studiobay.video.corrections import Mention, crosses_a_break, loose_mentions, mentions
from studiobay.video.layout import Placed
from studiobay.video.transcript import UNKNOWN_LANGUAGE, Said, Transcript, by_recording, said_in
from studiobay_activities.speech.finding import Occurrence, chosen, nearest_hint, quoted

Place = tuple[str, Mention]
"""With its recording."""

_MOST_IN_A_WARNING = 5
_PARTLY_CUT = "a part of it is cut. Correct the words that are left"
_OVER_A_BREAK = "it crosses a sentence's end, a long pause or a change of speaker. Name it with `occurrence` to mend it"


class Places:
    """Where words are, in their recordings and in the episode."""

    def __init__(self, transcripts: Mapping[str, Transcript], everyone: Sequence[Sequence[Said]]) -> None:
        self._words = {asset: transcript.words for asset, transcript in transcripts.items()}
        self._first_heard: dict[tuple[str, int], tuple[int, Said]] = {}
        """With the number of the stretch."""
        self._orders: dict[str, list[list[int]]] = defaultdict(list)
        self._runs: dict[tuple[str, int], set[int]] = defaultdict(set)
        """The stretches of the episode that each word is heard in, by their numbers."""
        for number, run in enumerate(run for said in everyone for run in by_recording(said)):
            self._orders[run[0].asset].append([one.index for one in run])
            for one in run:
                self._first_heard.setdefault((one.asset, one.index), (number, one))
                self._runs[one.asset, one.index].add(number)

    def find(self, text: str, to: str, occurrence: Occurrence, where: str) -> list[Place]:
        texts = self._words.items()
        found = [(name, it) for name, words in texts for it in mentions(text, to, words, self._orders[name])]
        if not found and any(mentions(text, text, words) for _, words in texts):
            return []  # It is said only as a part of `to`.
        if not (found := found or [(name, it) for name, words in texts for it in loose_mentions(text, words)]):
            hint = nearest_hint(text, self._words, lambda name, it: self.when(name, range(it.start, it.stop)))
            raise Refusal(f"{quoted(text)} is not said in {where}.", hint)
        times = {(asset, mention): self.in_cut(asset, mention.indexes) for asset, mention in found}
        heard = sorted((it for it in found if times[it] is not None), key=lambda it: times[it] or 0)
        ordered = heard + [it for it in found if times[it] is None]
        among = heard if heard and occurrence == "last" else ordered
        return chosen(among, occurrence, text, lambda it: self.when(it[0], it[1].indexes))

    def to_skip(
        self, found: Sequence[Place], text: str, occurrence: Occurrence, layout: Sequence[Placed]
    ) -> dict[Place, str]:
        """With the reason. New words share the time of the old, so they could bring back what was cut."""
        back, skipped = self._would_come_back(found, layout), {}
        for asset, mention in found:
            runs = [self._runs[asset, index] for index in mention.indexes]
            if (asset, mention) in back or any(it != runs[0] for it in runs):
                skipped[asset, mention] = _PARTLY_CUT
            elif occurrence == "all" and crosses_a_break(mention, text, self._words[asset]):
                skipped[asset, mention] = _OVER_A_BREAK
        return skipped

    def _would_come_back(self, found: Sequence[Place], layout: Sequence[Placed]) -> set[Place]:
        """Those whose words are all cut, but not a pause between them, in which they would be heard as one word."""
        cut, as_one = defaultdict(list), defaultdict(list)
        for asset, mention in found:
            if self.in_cut(asset, mention.indexes) is None:
                first, last = (self._words[asset][mention.indexes[end]] for end in (0, -1))
                cut[asset].append(mention)
                as_one[asset].append(replace(first, end=max(first.end, last.end)))
        heard = said_in(layout, {asset: Transcript(UNKNOWN_LANGUAGE, words) for asset, words in as_one.items()})
        return {(one.asset, cut[one.asset][one.index]) for one in heard}

    def when(self, asset: str, indexes: Sequence[int]) -> str:
        at = self.in_cut(asset, indexes)
        return f"{clock(self._words[asset][indexes[0]].start)} of {asset} (not in the cut)" if at is None else clock(at)

    def in_cut(self, asset: str, indexes: Sequence[int]) -> Fraction | None:
        return next((one.word.start for _, one in self._heard(asset, indexes)), None)

    def end_in_cut(self, asset: str, indexes: Sequence[int]) -> Fraction | None:
        """Of what is left of a passage, unless the episode goes elsewhere in the middle of it."""
        heard = self._heard(asset, indexes)
        return heard[-1][1].word.end if len({stretch for stretch, _ in heard}) == 1 else None

    def is_partly_cut(self, asset: str, indexes: Sequence[int]) -> bool:
        return 0 < len(self._heard(asset, indexes)) < len(indexes)

    def warnings(self, skipped: Mapping[Place, str], text: str) -> Iterator[str]:
        for reason in dict.fromkeys(skipped.values()):
            times = [self.when(asset, it.indexes) for (asset, it), why in skipped.items() if why == reason]
            listed = ", ".join(times[:_MOST_IN_A_WARNING]) + ", …" * (len(times) > _MOST_IN_A_WARNING)
            yield f"{quoted(text, 60)} is not corrected at {listed}: {reason}"

    def _heard(self, asset: str, indexes: Sequence[int]) -> list[tuple[int, Said]]:
        return [self._first_heard[asset, index] for index in indexes if (asset, index) in self._first_heard]
