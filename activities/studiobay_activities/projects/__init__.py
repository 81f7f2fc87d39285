"""Showing a project, and freeing the media that none needs."""
