"""The work of the longer stages. `pipeline.py` calls them."""
