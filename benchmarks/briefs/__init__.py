"""Twenty editing briefs on real speech, each checked by the host. See docs/scores.md."""
