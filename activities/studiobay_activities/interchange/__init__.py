"""Other editors' timelines.

OpenTimelineIO's adapters are not used for Final Cut's, Premiere's or EDL files. By their own accounts, the first has
neither transitions nor speeds, the second no speeds, and the third must be told one rate and knows no source's
timecode. None has a limit on what it expands.
"""
