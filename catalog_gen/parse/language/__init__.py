"""Reads a skill's words, for search and for when the skill should trigger."""
