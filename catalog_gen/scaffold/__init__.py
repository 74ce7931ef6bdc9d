"""What `init` writes into a repository."""
