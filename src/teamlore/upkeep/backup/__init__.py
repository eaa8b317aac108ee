"""Back the store up, and bring back a record or a whole backup."""
