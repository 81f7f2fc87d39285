"""Everything that touches the world: the activity side of the seam, the store, media, channels and models.

All of it is private.
"""

__all__: list[str] = []
