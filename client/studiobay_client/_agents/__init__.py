"""The toolbox as a model meets it. The MCP server and the Pydantic AI toolset are both thin layers over this."""
