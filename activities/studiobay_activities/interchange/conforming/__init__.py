"""A `Cut` as the project's own clips, overlays, titles, sound and chapters."""
