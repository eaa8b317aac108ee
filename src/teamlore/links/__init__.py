"""Other repositories' stores, such as a company's decisions."""
