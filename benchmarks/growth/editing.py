"""Editing, rendering and showing a project."""

CASES = []
