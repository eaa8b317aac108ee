"""Terms, globs, dates, shell words and secrets. No I/O."""
