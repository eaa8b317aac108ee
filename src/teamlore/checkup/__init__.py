"""The check-up: memory that is stale, contradictory, misplaced or never loaded."""
