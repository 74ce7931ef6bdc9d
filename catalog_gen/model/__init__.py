"""The data types that the pipeline's stages pass to each other. They do no input or output."""
