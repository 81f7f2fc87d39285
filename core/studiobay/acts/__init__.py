"""What an act is: cells, drafts, footprints, tools, guards, decisions, and the rules of the journal and the audit."""
