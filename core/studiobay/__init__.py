"""The ideas of StudioBay, free of any runtime: plans, policy, the timeline, tools, guards and the journal."""
