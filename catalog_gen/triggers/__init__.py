"""What makes a skill fire: derived triggers, request ranking and overlap between skills."""
