"""Media files, and all that ffmpeg does with them."""
