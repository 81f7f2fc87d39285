"""Other editors' files as a `Cut`."""
