"""What each real agent does with each skill."""
