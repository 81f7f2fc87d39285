"""Recordings that ran together: lining them up, telling who speaks, and playing them as one."""
