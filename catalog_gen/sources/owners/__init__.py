"""Reads CODEOWNERS as each git host does."""
