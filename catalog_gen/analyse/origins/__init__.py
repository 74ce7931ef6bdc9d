"""Traces each copy of a skill to its original. The site, the index, `check`, `diff` and `status` all ask here."""
