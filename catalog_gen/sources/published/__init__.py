"""Reads a catalog that was built elsewhere, and what was installed from it."""
