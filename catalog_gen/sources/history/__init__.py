"""Reads the skills' history from git."""
