"""Remove a record and every trace of its text."""
