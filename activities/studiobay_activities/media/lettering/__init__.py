"""Titles, cards and captions: how they look, when they are seen, and how they are drawn."""
