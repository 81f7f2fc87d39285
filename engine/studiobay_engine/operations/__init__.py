"""What can be done to a project's journal, and read from it."""
