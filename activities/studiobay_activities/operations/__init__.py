"""What the workflows other than `Production` do to the store, and read from it."""
