"""The memory files that people keep today: one small module for each format. `detect` tells them apart."""
