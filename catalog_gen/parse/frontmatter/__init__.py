"""Reads and fixes the fields of a skill file."""
