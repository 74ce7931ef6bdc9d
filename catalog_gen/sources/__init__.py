"""Reads disks and git. It decides what may be read, and records what was."""
