"""The commands that install a skill, a plugin or a collection."""
