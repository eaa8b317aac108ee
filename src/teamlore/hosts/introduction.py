"""The MCP server's `instructions`. Where a host drops them, a hook gives them."""

# A host may show only the first 240 characters, so they stand alone.
INSTRUCTIONS = (
    "The team's memory. Call brief or search before you choose an approach, and ask before you trouble a person. "
    "Call remember when a person states a lasting rule, you learn what code does not show, or you stop mid-job. "
    "Accepted rules bind you; notes are only observations. Only a person can accept a proposal."
)
