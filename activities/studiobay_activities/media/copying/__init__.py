"""Which frames of a render are copied from their source, and not encoded."""
