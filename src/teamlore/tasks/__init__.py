"""The ranked list of what to build."""
