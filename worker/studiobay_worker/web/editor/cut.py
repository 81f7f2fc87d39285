"""A revision's recordings and clips, and what lies over them."""

import json

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from studiobay.acts.diff import describe
from studiobay.acts.footprint import id_of, kind_of
from studiobay.base.model import Json
from studiobay.video.anchors import Timing
from studiobay.video.clips import Asset, Clip
from studiobay.video.layout import Placed
from studiobay_activities.tools.render import canvas_for
from studiobay_worker.web.editor.dependencies import TheRevision

router = APIRouter()


@router.get("/cut")
def cut(revision: TheRevision) -> JSONResponse:
    """`Cut` in static/editor/types.js names the fields."""
    project, layout = revision.project, revision.layout
    canvas = canvas_for(project, layout, None, None)[1] if layout else None
    timings = revision.placement.timings
    others = ((key, text) for key, text in project.cells.items() if kind_of(key) not in (Asset.kind, Clip.kind))
    return JSONResponse(
        {
            "revision": project.revision,
            "seconds": float(layout[-1].ends) if layout else 0,
            "rate": float(canvas.rate) if canvas else 30,
            "width": canvas.width if canvas else 1920,
            "height": canvas.height if canvas else 1080,
            "assets": [_asset(name, asset) for name, asset in project.all(Asset).items()],
            "clips": [_clip(placed) for placed in layout],
            "cells": [_cell(key, text, timings.get(key)) for key, text in sorted(others)],
        }
    )


def _asset(name: str, asset: Asset) -> Json:
    return {
        "name": name,
        "sha256": asset.media.sha256,
        "seconds": float(asset.seconds),
        "kind": "video" if asset.is_video else "still" if asset.is_still else "sound",
        "hasSound": bool(asset.sound_tracks),
        "members": [member.asset for member in asset.members],
        "summary": asset.describe(),
    }


def _clip(placed: Placed) -> Json:
    clip, frame_seconds = placed.clip, 1 / float(placed.rate)
    return {
        "id": placed.id,
        "asset": clip.asset,
        "text": clip.text,
        "start": float(clip.start),
        "end": float(clip.end),
        "speed": float(clip.speed),
        "muted": clip.muted,
        "at": placed.first_frame * frame_seconds,
        "until": (placed.first_frame + placed.frames + placed.held) * frame_seconds,
    }


def _cell(key: str, text: str, timing: Timing | None) -> Json:
    value = json.loads(text)
    anchors = value.pop("anchors", None)
    return {
        "kind": kind_of(key),
        "id": id_of(key),
        "summary": timing.describe() if timing else describe(key, text),
        "value": value,
        "pinned": timing is not None and not anchors,
        "times": [[float(start), float(end)] for start, end in timing.intervals] if timing else [],
    }
