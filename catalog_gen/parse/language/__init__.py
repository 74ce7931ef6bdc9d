"""A skill's words: for search, and for when it should fire."""
