"""The database: projects, their journal and audit, runs, gates and spend."""
