"""Findings about a whole catalog."""
