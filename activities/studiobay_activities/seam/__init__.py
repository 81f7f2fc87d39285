"""The activity side of the seam: guards, the inverse, the act, and the commit with its audit."""
