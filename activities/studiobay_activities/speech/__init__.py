"""Listening, speaking and captions."""
