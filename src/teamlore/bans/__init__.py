"""What a rule forbids, and whether an edit or a command breaks it."""
