"""Keep a store small and safe: digests, the archive and backups."""
