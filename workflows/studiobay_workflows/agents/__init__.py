"""The agents: each turn is an activity that asks the model, then the calls it made, each through the seam."""
