"""Where episodes are published."""
