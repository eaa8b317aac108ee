"""Which code each record is about. All of it is derived from the checkout, and cached."""
