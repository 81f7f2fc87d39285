"""Editing, rendering and showing a project."""

from benchmarks.growth import editing_pages, editing_renders, editing_tools

CASES = [*editing_tools.CASES, *editing_pages.CASES, *editing_renders.CASES]
