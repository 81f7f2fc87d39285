"""Who may decide, follow a link or name a path."""
