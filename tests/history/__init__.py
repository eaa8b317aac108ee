"""The log, its figures, lessons and promotion."""
