"""Turns a catalog into the paths and contents of a site, knowing nothing of the site engine."""
