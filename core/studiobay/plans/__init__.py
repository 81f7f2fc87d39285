"""The plan, its checks, and the compiled tree that a workflow runs."""
