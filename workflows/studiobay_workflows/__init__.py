"""The Temporal workflows: what happens in which order, and what waits for whom.

Its names in Temporal are public, and its Python is private.
"""

__all__: list[str] = []
