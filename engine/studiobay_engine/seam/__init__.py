"""The one way in which a tool runs: guards, the inverse, the act, and the commit with its audit."""
