"""Fractional keys. There is always one between any two, so a reorder changes one file."""

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_WIDTH = 4
_FIRST = "i000"
_STEP = 37  # Not a multiple of the base, so that few keys end in zero.


def is_rank(text: str) -> bool:
    """Nothing sorts between `a` and `a0`, so no key ends in zero."""
    return bool(text) and not text.strip(_DIGITS) and not text.endswith("0")


def between(low: str, high: str) -> str:
    """A key that sorts after `low` and before `high`. An empty one is an open end."""
    if high and low >= high:
        raise ValueError(f"nothing sorts between {low!r} and {high!r}")
    # At either end a whole step is taken, so that adding thousands of tasks leaves their keys short.
    if not (low and high):
        number = int((low or high or _FIRST)[:_WIDTH].ljust(_WIDTH, "0"), len(_DIGITS)) + (-_STEP if high else _STEP)
        if 0 < number < len(_DIGITS) ** _WIDTH:
            places = reversed(range(_WIDTH))
            return "".join(_DIGITS[number // len(_DIGITS) ** place % len(_DIGITS)] for place in places).rstrip("0")
    return _middle(low, high)


def spread(count: int, low: str = "") -> list[str]:
    """`count` rising keys after `low`."""
    return [low := between(low, "") for _ in range(count)]


def _middle(low: str, high: str) -> str:
    key = ""
    while True:
        below = _DIGITS.index(low[0]) if low else 0
        above = _DIGITS.index(high[0]) if high else len(_DIGITS)
        if above - below > 1:
            return key + _DIGITS[(below + above) // 2]
        key += _DIGITS[below]
        low, high = low[1:], high[1:] if above == below else ""
