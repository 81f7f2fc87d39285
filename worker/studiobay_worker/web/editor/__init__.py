"""The editor: what its page reads, and the calls that it sends."""
