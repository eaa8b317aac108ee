"""The rules of the check-up, one module for each family. `checkup/codes.py` lists them."""
