"""Every size limit, in one place."""

RECORD_BYTES = 256 * 1024
HEADER_DEPTH = 8
QUERY_BYTES = 8 * 1024
IMPORT_LINE_BYTES = 16 * 1024 * 1024

SESSION_TOKENS = 1200
PROMPT_TOKENS = 400
EDIT_TOKENS = 300

# Hosts cut injected text at 10,000 characters or bytes, and one cuts a tool result near 15 KB.
INJECTED_BYTES = 9000
TOOL_RESULT_BYTES = 14_000

TOKEN_BYTES = 4


def size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def tokens(text: str) -> int:
    return -(-size(text) // TOKEN_BYTES)


def head(text: str, limit: int) -> str:
    """The longest start of `text` that fits in `limit` bytes."""
    return text[: max(limit, 0)].encode("utf-8", "replace")[: max(limit, 0)].decode("utf-8", "ignore")


def ends(text: str, each: int, gap: str) -> str:
    """So many characters from each end of a long text. People put their own words before a paste, or after it."""
    return text if len(text) <= 2 * each else text[:each] + gap + text[-each:]
