"""Finds skill files: local folders, git repositories and marketplaces."""
