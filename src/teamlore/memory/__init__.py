"""Decide, note, ask, accept, hand off, brief and search."""
