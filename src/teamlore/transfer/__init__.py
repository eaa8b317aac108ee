"""Import and export: records, other tools' memory, and plans."""
