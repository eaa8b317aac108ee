"""Memory across worktrees, clones and repositories."""
