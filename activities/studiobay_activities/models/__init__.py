"""Language models: which one, what it costs, and the activities that ask it."""
