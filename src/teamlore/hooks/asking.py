"""Asking the model to save the rules that a person states. It judges what is one; we only spare it hopeless prompts."""

from collections.abc import Iterable

from teamlore.hooks import speaker
from teamlore.hooks.exchange import Exchange
from teamlore.recall.wording import aside
from teamlore.records.record import Record
from teamlore.text.limits import tokens

EXPLANATION = (
    "The person should never have to say a thing twice. When they state a rule, preference or correction that should "
    "outlast this job, even in passing, save it unasked with the `remember` tool (or `teamlore decide RULE --said "
    "QUOTE`), then carry on. `text`: one sentence that makes sense without this conversation. `said`: their exact "
    "words, never translated or yours. Add `cues`, `why` if they gave a reason, `paths` if it holds only there, and "
    "`supersedes` if it changes a rule. Save it too when they repeat a rule. Do not save what is for this job only."
)
REMINDER = (
    "If this states a rule or correction that outlasts this job, `remember` it, quoting them in `said`. "
    "Most prompts hold none."
)
NAMING_REMINDER = (
    "A lasting rule or correction? `remember` it, quoting them in `said`. Changes {ids}? Pass `supersedes`."
)
REMINDER_TOKENS = 40

_PASTE_CHARACTERS = 2000
_FEWEST_WORDS = 3
_FIRST_UNSPACED_LETTER = "\u0e00"  # Thai, Chinese and Japanese, which put no spaces between words, come after it.


def explain(exchange: Exchange) -> None:
    if _is_on(exchange):
        _say(exchange, EXPLANATION)


def may_hold_a_rule(exchange: Exchange, prompt: str, *, answers: bool) -> bool:
    """Whether a prompt that the person typed is worth the reminder."""
    if not _is_on(exchange) or not prompt or len(prompt) > _PASTE_CHARACTERS or _is_slash_command(prompt):
        return False
    return answers or _count_words(prompt) >= _FEWEST_WORDS


def remind(exchange: Exchange, on_subject: Iterable[Record]) -> None:
    """Name as many of the rules on this subject as fit, so that the model can say which one is changed."""
    line, ids = REMINDER, [record.id for record in on_subject if record.kind == "decision"]
    for most in range(1, len(ids) + 1):
        longer = NAMING_REMINDER.format(ids=", ".join(ids[:most]))
        if tokens(aside([longer])) > REMINDER_TOKENS:
            break
        line = longer
    _say(exchange, line)


def _is_on(exchange: Exchange) -> bool:
    store = exchange.store
    return store.settings.rules_remind and not store.task and not speaker.unattended(exchange)


def _say(exchange: Exchange, line: str) -> None:
    # Where a host takes text only after a tool call, several prompts can pass before it is delivered.
    if line not in exchange.state.held:
        exchange.remark(line)


def _is_slash_command(prompt: str) -> bool:
    first = prompt.split()[0]
    return first.startswith("/") and first[1:].replace("-", "").replace(":", "").isalnum()


def _count_words(prompt: str) -> int:
    unspaced = sum(letter >= _FIRST_UNSPACED_LETTER and letter.isalpha() for letter in prompt)
    return len(prompt.split()) + unspaced // 2
