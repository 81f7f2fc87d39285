"""The Temporal workflows: what happens in which order, and what waits for whom."""
