"""The settings in `.lore/config.toml`, and their defaults."""

from teamlore.text import limits
from teamlore.tuples import NamedTuple

FORMAT = 1
GATES = ("quiet", "balanced", "eager")


class Settings(NamedTuple):
    """A field `table_key` is `key` under `[table]`."""

    format: int = FORMAT
    budget_session: int = limits.SESSION_TOKENS
    budget_prompt: int = limits.PROMPT_TOKENS
    budget_edit: int = limits.EDIT_TOKENS
    existing_exclude: tuple[str, ...] = ()
    recall_gate: str = "balanced"
    recall_model: str = ""
    check_ignore: tuple[str, ...] = ()
    check_exclude: tuple[str, ...] = ()
    capture_enabled: bool = True
    unknown: tuple[tuple[int, str], ...] = ()  # For each key that is not a setting: its line, and what to say.
    budget_run: int = 6000
    run_checks: tuple[str, ...] = ()
    run_protect: tuple[str, ...] = ()
    run_agent: str = ""
    run_max_iterations: int = 25
    run_max_minutes: float = 480.0
    run_turn_minutes: float = 45.0
    run_check_minutes: float = 15.0
    run_max_cost: float = 25.0
    run_attempts: int = 3
    tidy_zone: str = ""
    links_urls: tuple[str, ...] = ()
    run_commit_prefix: str = ""
    run_notify: str = ""
    rules_remind: bool = True
    existing_include: tuple[str, ...] = ()
    run_setup: tuple[str, ...] = ("auto",)  # "auto" stands for the install that each lock file implies.
    run_lease_seconds: float = 60.0


def is_yes(value: object) -> bool:
    """A header's flag. Values are read as text, so this is what makes one true."""
    return str(value).lower() in ("true", "yes")


def is_off(value: str | None) -> bool:
    """Whether an environment variable switches something off."""
    return (value or "").strip().lower() in ("0", "off", "no", "false")
