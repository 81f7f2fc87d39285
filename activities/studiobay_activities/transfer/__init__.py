"""Bringing files in and sending them out."""
