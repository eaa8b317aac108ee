"""Init, uninstall, doctor and the schedule."""
