"""Find the paths, links, imports and scripts that memory names and the repository no longer has."""
