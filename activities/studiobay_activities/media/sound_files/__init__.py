"""The episode's sound as a file of its own: MP3, M4A, FLAC or WAV, with its title, cover and chapters."""
