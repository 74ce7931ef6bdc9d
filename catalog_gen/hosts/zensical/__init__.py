"""Builds and serves the site under Zensical."""
