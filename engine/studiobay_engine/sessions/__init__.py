"""Working without Temporal: the waiting and the retrying that it would do are done here."""
