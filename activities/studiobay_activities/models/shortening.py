"""What is left out of a conversation as it is sent. The store keeps all of it.

A provider caches a prompt up to its first change. So what is left out is recorded with each request, and stays the
same for the next, until a large saving or the model's context calls for more.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai import ModelMessage, ModelRequest, ToolCallPart, ToolReturnPart, UserPromptPart

from studiobay.base.model import Copyable, Json
from studiobay.base.spelling import shortened
from studiobay_activities.models import prompt_facts
from studiobay_activities.models.abridging import abridged
from studiobay_activities.models.prompt_facts import HEADING
from studiobay_activities.models.sizes import size_of
from studiobay_activities.models.tool_list import USE_TOOL

_FRESH_TURNS = 1
"""The latest turn's results are never taken for outdated."""
_LEAST_SAVING_BYTES = 2000
_LEAST_SAVING_SHARE = 0.2
_FILLED_SHARE = 0.75
"""Of the room, once it has run out, so that it does not run out again at the next turn."""
_USEFUL_TEXT, _SHORTEST_TEXT = 2000, 600
_MOST_RECALLED = 30
_LONGEST_SUMMARY = 300


class Shortening(Copyable):
    outdated_as_of: int = 0
    """Results that were outdated at this turn are cut to their summaries."""
    results_before: int = 0
    """So are all those before this turn."""
    turns: int = 0
    """This many of the first turns are replaced by a list of what they did."""
    longest: int | None = None
    """In characters, of the opening facts and of each result."""
    most_bytes: int | None = None
    """What the provider's refusals have shown that it takes."""


class Shortener:
    def __init__(self, messages: Sequence[ModelMessage], *, with_pictures: bool) -> None:
        """A turn is an answer and the request that replies to it. `messages` are the opening request, then turns."""
        opening, *rest = messages
        assert isinstance(opening, ModelRequest)
        self._opening = opening
        self._turns: list[tuple[Any, Any]] = list(zip(rest[::2], rest[1::2], strict=True))
        self._with_pictures = with_pictures

    def sent(self, shortening: Shortening) -> list[ModelMessage]:
        outdated, longest = set(self._outdated(shortening.outdated_as_of)), shortening.longest

        def cut(turn: int, index: int, part: Any) -> Any:
            if part.part_kind != "tool-return":
                return part
            if turn < shortening.results_before or (turn, index) in outdated:
                return replace(part, content=_summary(part), metadata=None)
            if longest is None:
                return part
            pictures = part.metadata if longest >= _USEFUL_TEXT else None
            return replace(part, content=abridged(str(part.content), longest), metadata=pictures)

        sent: list[ModelMessage] = [self._opened(shortening)]
        for turn, (answer, replies) in list(enumerate(self._turns))[shortening.turns :]:
            sent += [answer, replace(replies, parts=[cut(turn, *numbered) for numbered in enumerate(replies.parts)])]
        return sent

    def size(self, shortening: Shortening) -> int:
        return self._size(self.sent(shortening))

    def without_outdated(self, shortening: Shortening) -> Shortening:
        now = shortening.but(outdated_as_of=len(self._turns))
        saving, turns = self.size(shortening) - self.size(now), self._size(self.sent(shortening)[1:])
        return now if saving >= max(_LEAST_SAVING_BYTES, _LEAST_SAVING_SHARE * turns) else shortening

    def within(self, shortening: Shortening, room: float) -> Shortening:
        """Or as short as it can be. What a model can hardly work without goes only if nothing else makes it fit."""
        if (longest := shortening.longest) and any(
            len(str(it.content)) > longest or it.metadata for it in self._latest
        ):
            shortening = shortening.but(longest=None)  # There may be room for these, now that older ones can go.
        if self.size(shortening) <= room:
            return shortening
        while shorter := self._shorter(shortening):
            is_severe = shorter.turns == len(self._turns) > 0 or (shorter.longest or _USEFUL_TEXT) < _USEFUL_TEXT
            if self.size(shortening) <= room * (1 if is_severe else _FILLED_SHARE):
                break
            shortening = shorter
        return shortening

    @property
    def _latest(self) -> list[ToolReturnPart]:
        return [part for _, replies in self._turns[-1:] for part in replies.parts if isinstance(part, ToolReturnPart)]

    def _shorter(self, shortening: Shortening) -> Shortening | None:
        last, sent = len(self._turns) - 1, self.sent(shortening)
        if shortening.results_before < last:
            return shortening.but(results_before=last)
        results = (str(part.content) for part in sent[-1].parts if isinstance(part, ToolReturnPart))
        longest = min(max(map(len, [_text(sent[0]).rpartition(HEADING)[2], *results])), shortening.longest or 1 << 62)
        if shortening.turns < last and (longest <= _USEFUL_TEXT or self._size(sent[1:-2]) > longest):
            return shortening.but(turns=(shortening.turns + last + 1) // 2)
        if longest > _SHORTEST_TEXT:
            return shortening.but(longest=max(_SHORTEST_TEXT, longest * 2 // 3))
        return shortening.but(turns=last + 1) if shortening.turns <= last else None

    def _outdated(self, as_of: int) -> Iterator[tuple[int, int]]:
        """An edit's result, a failure, and a reading that its tool has since made again.

        The latest reading by each tool stays, with all its pages: an agent makes many cuts from one transcript.
        """
        calls_since: set[tuple[str, str]] = set()
        tools_since: set[str] = set()
        tools_since_an_edit: set[str] = set()
        for turn, (answer, replies) in reversed(list(enumerate(self._turns[:as_of]))):
            for index, (call, part) in reversed(list(enumerate(zip(answer.tool_calls, replies.parts, strict=False)))):
                tool = _tool_of(call)
                same, is_an_edit = (tool, call.args_as_json_str()), "entry" in _result(part)
                is_failure = part.outcome != "success"
                is_outdated = is_an_edit or is_failure or same in calls_since or tool in tools_since_an_edit
                if is_outdated and turn < as_of - _FRESH_TURNS:
                    yield turn, index
                if is_an_edit:
                    tools_since_an_edit |= tools_since
                elif not is_failure:
                    calls_since.add(same)
                    tools_since.add(tool)

    def _opened(self, shortening: Shortening) -> ModelRequest:
        request, heading, facts = _text(self._opening).rpartition(HEADING)
        if read_again := self._read_whole(shortening):
            facts = prompt_facts.without(facts, read_again)
        parts = (part for _, replies in self._turns[: shortening.turns] for part in replies.parts)
        done = [_summary(part) for part in parts if isinstance(part, ToolReturnPart) and _is_worth_recalling(part)]
        if shortening.turns:
            recalled = f"Since the facts below, you have done this: [{','.join(done[-_MOST_RECALLED:])}]" * bool(done)
            request += f"Your earlier turns are left out. {recalled}\n\n"
        facts = abridged(facts, shortening.longest) if shortening.longest else facts
        return replace(self._opening, parts=[UserPromptPart(request + heading + facts)])

    def _read_whole(self, shortening: Shortening) -> set[str]:
        turns = self._turns[max(shortening.turns, shortening.results_before) : shortening.outdated_as_of]
        calls = (pair for answer, replies in turns for pair in zip(answer.tool_calls, replies.parts, strict=False))
        latest = {call.tool_name: (call.args_as_dict(), _result(part)) for call, part in calls}
        return {tool for tool, (args, result) in latest.items() if not args and _is_whole(result)}

    def _size(self, messages: Sequence[ModelMessage]) -> int:
        return size_of(messages, with_pictures=self._with_pictures)


def _text(opening: ModelMessage) -> str:
    (part,) = opening.parts
    assert isinstance(part, UserPromptPart)
    return str(part.content)


def _tool_of(call: ToolCallPart) -> str:
    return str(call.args_as_dict().get("name")) if call.tool_name == USE_TOOL else call.tool_name


def _is_whole(result: Json) -> bool:
    return "done" in result and not {"next", "note"} & result.keys()


def _result(part: ToolReturnPart) -> Json:
    try:
        result = json.loads(str(part.content))
    except ValueError:
        return {}
    return result if isinstance(result, dict) else {}


def _is_worth_recalling(part: ToolReturnPart) -> bool:
    """An edit, an undo, or a person's no: not a reading, nor a mistake that has been mended."""
    return any(map(_result(part).get, ("entry", "entries", "changes", "declined")))


def _summary(part: ToolReturnPart) -> str:
    result, text = _result(part), str(part.content)
    if "done" not in result:
        return shortened(text, _LONGEST_SUMMARY)
    kept: Json = {key: result[key] for key in ("done", "entry") if key in result}
    kept |= {} if "entry" in kept else {"note": "The rest is left out."}
    return min(text, json.dumps(kept, ensure_ascii=False, separators=(",", ":")), key=len)
