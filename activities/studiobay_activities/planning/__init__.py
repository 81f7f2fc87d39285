"""From a request to a compiled plan, for the project as it is."""
