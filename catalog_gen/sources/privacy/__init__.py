"""Decides what may be read and published."""
