"""Settings, wiring, the embedded server, the command line and the review page."""
