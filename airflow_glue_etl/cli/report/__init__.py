"""One HTML page about every pipeline's loads and quality."""
