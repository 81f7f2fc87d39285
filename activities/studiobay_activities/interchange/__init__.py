"""Formats that other editors read."""
