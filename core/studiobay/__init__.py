"""The ideas of StudioBay, free of any runtime: plans, policy, the timeline, tools, guards and the journal.

The names here are all that a plugin needs, and all that is promised. The modules behind them are private.
"""

from studiobay.cell import Cell
from studiobay.channel import Channel
from studiobay.footprint import Footprint
from studiobay.guards import ALLOW, Guard, Proposal, Ruling, Verdict
from studiobay.media import MediaRef
from studiobay.model import Input, Json, Name
from studiobay.plugin import Plugin
from studiobay.problems import Problem, Refusal, parse
from studiobay.project import Project
from studiobay.publication import Publication
from studiobay.release import Listing, Release, Withdrawal
from studiobay.timeline import Asset, Clip, Render
from studiobay.times import Seconds
from studiobay.tool import Context, Done, Effect, Estimate, Forecast, OutcomeUnknown, Postponed, Tool

__all__ = [
    "ALLOW",
    "Asset",
    "Cell",
    "Channel",
    "Clip",
    "Context",
    "Done",
    "Effect",
    "Estimate",
    "Footprint",
    "Forecast",
    "Guard",
    "Input",
    "Json",
    "Listing",
    "MediaRef",
    "Name",
    "OutcomeUnknown",
    "Plugin",
    "Postponed",
    "Problem",
    "Project",
    "Proposal",
    "Publication",
    "Refusal",
    "Release",
    "Render",
    "Ruling",
    "Seconds",
    "Tool",
    "Verdict",
    "Withdrawal",
    "parse",
]
