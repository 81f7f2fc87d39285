"""All that crosses Temporal."""
