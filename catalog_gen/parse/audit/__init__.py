"""What a file runs, names and hides."""
