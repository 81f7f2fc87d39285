"""Keeping one run's work from stalling the others in its process."""
