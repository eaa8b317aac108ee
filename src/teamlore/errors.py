"""Expected failures. Any other exception is a bug."""


class LoreError(Exception):
    """A refusal. The message names the cause and the next step."""


class BadUsage(LoreError):
    """An argument that cannot be right, whatever the store holds."""


class Unreadable(LoreError):
    """Text that cannot be parsed. Whoever knows the file's name adds it with `at`."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.reason = reason
        self.line = line

    def at(self, file: str) -> LoreError:
        return LoreError(f"{file}:{self.line}: {self.reason}")
