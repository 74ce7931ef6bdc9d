"""What a change does, for `diff`, `check --base` and `update`."""
