"""Where the speaker's face is in a recording, and the path of a crop that keeps it in view."""
