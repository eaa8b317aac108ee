"""Architecture decision records and decision logs, read as their teams wrote them."""
