"""The values, and their Markdown form. No I/O."""
