"""Telling a rate limit or a refused login from any other failure, and from talk about either."""

import re

from teamlore.hosts.driver import Trouble

_CLOSING_LINES = 6
_LONGEST = 2000

_STATUS = r"\b(?:error|status(?:[ _]?code)?|http(?:/[\d.]+)?|code|rejected)\W{0,4}"
# Waiting brings no credit back, so this needs a person just as a login does.
_NO_CREDIT = re.compile(
    r"credit balance is too low|insufficient[ _](?:quota|credits?|balance|funds)|payment required"
    r"|quota exceeded\. check your plan and billing",
    re.I,
)
_LIMIT = re.compile(
    r"\b(?:rate|usage|session|weekly|daily|monthly|\d+-hour|request|quota)[ _-]?limit(?:s? (?:has been |was |is )?"
    r"(?:reached|exceeded|hit)|ed\b|_(?:error|exceeded|reached)|error\b| error\b|(?=\s*(?:$|[.,:;!(·∙|-]\W)))"
    r"|\b(?:hit|reached|exceed(?:ed)?|exhausted) (?:your|the|a)(?: [\w'’-]+){0,2} (?:(?:rate|usage) limit|quota)"
    r"|\b(?:hit|reached) your(?: [\w-]+){0,2} limit|out of (?:extra )?usage|too many requests"
    r"|(?<!disk )quota (?:exceeded|exhausted)|resource[ _](?:has been )?exhausted"
    r"|overloaded_error|(?:is|error:?) overloaded"
    rf"|{_STATUS}(?:429|529)\b",
    re.I,
)
_LOGIN = re.compile(
    r"\bnot (?:logged|signed) in|not authenticated|unauthenticated|\b401\W{1,3}unauthori[sz]ed|(?:^|: )unauthori[sz]ed"
    r"|authentication[ _]?(?:failed|failure|error|(?:is )?required)|failed to authenticate|log ?in (?:required|failed)"
    r"|\b(?:invalid|incorrect|missing|expired|no|bad)[ _](?:x-)?(?:api[ _-]?key|(?:authentication )?credentials)"
    r"|api[ _-]?key (?:is |was )?(?:not valid|invalid|missing|not set|not found|expired|required)"
    r"|\b(?:oauth|access|refresh|auth\w*) token (?:has |is |was )?(?:been )?(?:expired|revoked|invalid|already used)"
    r"|(?:session|login|credentials) (?:has |have )?expired|please run \W?(?:[\w-]+ ){0,2}/?login"
    r"|please (?:log out and )?(?:log|sign) ?in"
    rf"|missing environment variable\W+\w*(?:key|token)|{_STATUS}401\b",
    re.I,
)
# An agent's account of its work, a quotation, or source code.
_TALK = re.compile(
    r"\b(?:I|[Ww]e)\b(?!/|'re| are)|^\s*(?:[>#+|\"'`]|[-*] |//)|==|=>"
    r"|(?i:(?<![a-z])(?:should (?!try|wait)|implement\w*|add(?:ed|s)\b|fix(?:ed|es)|handl[ei]|returns|says|mock|todo"
    r"|(?:raise|throw|import|class) |not defined))"
)
_TEST_REPORT = re.compile(
    r"^(?:E  |FAIL|not ok)|\w\.\w{1,4}(?::\d|::)"
    r"|(?i:(?<![a-z])(?:tests?|specs?|assert\w*|expected|\d+ failed)(?![a-z]))"
)
_GIVING_UP = re.compile(r"(?i)exit|abort|request|api\b|retr[yi]|try again|stream|status|agent|log ?in")
_LABEL = re.compile(r"(?i)(?:error|exception|fatal)\b\W|^\W*\d{3}\b")
_LEAD_WORDS = 4


def trouble_of(status: int) -> Trouble:
    return "login" if status in (401, 402, 403) else "rate-limit" if status in (429, 503, 529) else ""


def trouble_in(error: str, status: int = 0) -> Trouble:
    """What an error means, when it is known to be the host's own."""
    error = error[:_LONGEST]
    if _NO_CREDIT.search(error):
        return "login"
    return trouble_of(status) or ("rate-limit" if _LIMIT.search(error) else "login" if _LOGIN.search(error) else "")


def closing_notice(output: str, prompt: str) -> str:
    """The notice with which `output` ends, and the lines after it, which may give the reset time."""
    lines = _closing_lines(output)
    for at, line in enumerate(lines):
        is_echo = at > 0 and line.strip() in prompt and lines[at - 1].strip() in prompt
        if _is_notice(line) and not is_echo and not any(map(_is_another_failure, lines[at + 1 :])):
            return "\n".join(lines[at:])
    return ""


def _is_notice(line: str) -> bool:
    """A notice is labelled as an error, or comes to the point at once."""
    found = _NO_CREDIT.search(line) or _LIMIT.search(line) or _LOGIN.search(line)
    if not found or _TALK.search(line) or _TEST_REPORT.search(line):
        return False
    lead = re.findall(r"[^\W\d]{2,}", re.split(r"\. ", line[: found.start()])[-1])
    return len(lead) <= _LEAD_WORDS or bool(_LABEL.search(line[: found.end() + 1]))


def _is_another_failure(line: str) -> bool:
    return bool(_TEST_REPORT.search(line) or (_LABEL.search(line) and not _GIVING_UP.search(line)))


def last_words(output: str) -> str:
    """What a program most likely gave as its reason for failing."""
    lines = [line for line in _closing_lines(output) if not line.lower().startswith("warning")]
    return next((line for line in lines if re.match(r"(?i)\W*(error|fatal)\b", line)), " ".join(lines[-2:]))


def uncoloured(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)


def _closing_lines(output: str) -> list[str]:
    lines = uncoloured(output[-20 * _LONGEST :]).splitlines()
    said = [line[:_LONGEST] for line in lines if re.search(r"\w", line) and not re.match(r"\s+at ", line)]
    return said[-_CLOSING_LINES:]
