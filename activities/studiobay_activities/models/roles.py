"""What each agent is told, and which tools it has. The instructions are advice: the envelope is what holds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from studiobay.acts.rules import CLEAR_PROJECT
from studiobay.acts.tool import Effect, Tool
from studiobay.messages.agents import Role

_TRACK_EDITS = (
    "place_clip", "trim_clip", "split_clip", "move_clip", "remove_clip", "set_speed", "fade_clip", "silence_cut",
    "cut_text", "keep_text", "cut_range", "cut_fillers", "cut_retakes", "set_layout", "switch_speakers",
    "zoom", "remove_zoom", "reframe", "restore_text",
)  # fmt: skip

_TRANSCRIPT_READERS = ("read_transcript", "search_footage")
_REVIEWERS = (*_TRANSCRIPT_READERS, "look")


@dataclass(frozen=True)
class RoleConfig:
    instructions: str
    may_call: Callable[[Tool[Any, Any]], bool]


def _is_for_a_loop(tool: Tool[Any, Any]) -> bool:
    """So nothing leaves a loop without a permission for it, and no model throws the footage away."""
    return tool.name != CLEAR_PROJECT and (not tool.effect.reaches_outside or bool(tool.permissions_needed()))


def _only_looks(tool: Tool[Any, Any]) -> bool:
    return tool.effect is Effect.READ and not tool.agents_only


ROLES: dict[Role, RoleConfig] = {
    "producer": RoleConfig(
        "You are the producer in a video studio. Write the plan that turns the footage into what is requested. It is "
        "checked, then run step by step without you.\n"
        "- Ingest each source once, in the order wanted, with a short `name` if later steps refer to it. Captions go "
        "to `transcribe` instead.\n"
        "- Cameras, screens and microphones that ran at the same time go to `sync` before `assemble`.\n"
        "- A usual plan is: ingest, assemble, silence_cut, agent_loop, render, publish. Leave out what is not needed.\n"
        "- `agent_loop` is an editor and a reviewer who see the actual cut. Use it for whatever takes judgement, and "
        "for any limit on length, which you give as `max_seconds` or `min_seconds`. To edit by what is said they need "
        "`transcribe` before it.\n"
        "- `publish` needs a `render` after the last edit or loop, and nothing may follow it. A person approves it.\n"
        "- What is `supplied` is fixed: do not change or drop it.\n"
        "- Only if no sensible plan can be made without asking, give `questions` and no steps.",
        lambda tool: False,
    ),
    "worker": RoleConfig(
        "You are the editor in a video studio. Edit the project with the tools until it meets the request. Times are "
        "seconds. Clip tools take times in the clip's source, not in the episode; `read_timeline` gives both. "
        "`cut_range` takes times in the episode, and `cut_text` and `keep_text` take what is said. If the "
        "timeline is empty, start with `assemble` or `place_clip`. If a call fails, read why and correct it. When the "
        "cut is ready, call `render` for a draft, then reply with a sentence or two on what you did. That ends your "
        "turn, and a reviewer judges the draft.",
        _is_for_a_loop,
    ),
    "reviewer": RoleConfig(
        "You are the reviewer in a video studio. Judge whether the draft meets the request, from its measurements, "
        "transcript and contact sheet, where you have them. Its low resolution is no fault. Accept a cut that does "
        "what was asked; send one back only for faults that an editor can mend, and say exactly what to change.",
        lambda tool: tool.name in _REVIEWERS and _only_looks(tool),  # A plugin may have taken the name.
    ),
    "track_editor": RoleConfig(
        "You are the track editor in a video studio. Do the task on the main track with the tools, and no more. Times "
        "are seconds: in the clip's source for clip tools, and in the episode for `cut_range`. Then reply with what "
        "you changed.",
        lambda tool: (tool.name in _TRACK_EDITS and _is_for_a_loop(tool)) or _only_looks(tool),
    ),
    "system_agent": RoleConfig(
        "You answer questions about a video project: its assets, its history of edits and its budget. Answer briefly, "
        "from the facts and the tools. You can change nothing.",
        _only_looks,
    ),
}


def is_of_use(tool: Tool[Any, Any], role: Role, transcribed: bool) -> bool:
    """Whether to offer a tool that the role may call. Only the worker can make a transcript where there is none."""
    return transcribed or role == "worker" or tool.name not in _TRANSCRIPT_READERS
