"""A run's start, turn, status, webhook and end."""
