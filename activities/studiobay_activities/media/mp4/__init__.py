"""Joins encoded picture and sound into an MP4, with nothing decoded."""
