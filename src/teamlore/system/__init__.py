"""Git, processes and the clock. Nothing else starts a process."""
