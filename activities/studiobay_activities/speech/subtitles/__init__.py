"""Importing a subtitle file. `reading` is the way in, and `origin` then places the result in a recording."""
