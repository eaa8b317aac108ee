"""Connecting agent hosts to the store, disconnecting them, and telling whether it works."""
