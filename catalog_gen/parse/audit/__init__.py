"""Finds what a file runs, which hosts and paths it names, and what it hides."""
