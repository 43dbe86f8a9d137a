"""One frozen report, and one module for each format."""
