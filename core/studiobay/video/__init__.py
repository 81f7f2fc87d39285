"""The timeline and its edits, sound, picture, transcripts, captions, releases and templates."""
