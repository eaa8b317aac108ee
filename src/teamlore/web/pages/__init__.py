"""One module for each page, and for what its buttons do."""
