"""`studiobay mcp`: the toolbox for any agent, over the Model Context Protocol."""
