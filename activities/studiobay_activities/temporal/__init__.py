"""The adapter: all that activities know of Temporal."""
