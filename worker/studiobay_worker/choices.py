"""What the terminal and the pages both say of the decisions at a gate."""

from studiobay.acts.decision import Choice

ASKS_FOR: dict[Choice, str] = {"revise": "what to change", "decline": "why not"}
"""Those whose reason an agent reads, with what stands for it in a command that is shown."""
