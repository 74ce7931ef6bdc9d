"""Runs git, and fetches remote repositories at the right commits."""
