"""Collecting garbage, and refusing what is past a limit."""

CASES = []
