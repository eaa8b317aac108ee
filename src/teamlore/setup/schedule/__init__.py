"""The recurring job that runs upkeep."""
