"""Blurs, zooms and reframing: what is seen of a source's frame, and the filters that show it so."""
