"""The episode as other editors' files."""
