"""The task loop. `build.py` is the loop itself; the other files are its steps."""
