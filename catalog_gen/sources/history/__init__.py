"""What git remembers of the skills."""
