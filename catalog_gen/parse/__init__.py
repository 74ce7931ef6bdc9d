"""Turns one file's bytes into a record. Nothing here sees a second file."""
