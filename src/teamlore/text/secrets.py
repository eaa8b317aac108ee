"""Find credentials in text. Commit hashes, UUIDs and placeholders are not credentials."""

import re
from collections.abc import Iterator
from functools import cache

from teamlore.tuples import NamedTuple

# A token starts after anything but a letter or digit, or after a line break as JSON spells it.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_VALUE = r"""\\{0,3}["']?(?P<secret>[^\s"'`,;\\]{8,})"""
_QUOTED_VALUE = r"""\\{0,3}(?P<quote>["'])(?P<sure>(?:(?!\\{0,3}(?P=quote))[^\n]){6,200}+)\\{0,3}(?P=quote)"""
_KEY_NAME = (
    r"_(?<!cache_)(?<!idempotency_)(?<!primary_)(?<!foreign_)(?<!partition_)(?<!sort_)(?<!public_)key"
    r"|(?:api|access|private|secret|signing|account|encryption|master|subscription)[ _-]?key(?:_base)?"
)
_VARIABLE = (
    r"(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|SECRET|TOKEN(?!=\d{1,7}\b)|CREDENTIALS?|APIKEY"
    r"|(?:API|ACCESS|SECRET|PRIVATE|SIGNING|ENCRYPTION|MASTER)_KEY(?:_BASE)?)="
)
_KEY_LINE = r"[A-Za-z0-9+/=]{40,}+"
_JWT_PART = r"[\w+/-]++(?:=|%3D){0,2}+"
# Each shape has words that must be present, so that most text never meets its pattern. A repeat that can fail is
# bounded, which keeps the time linear. A `secret` group must look random; a `sure` one need only be no placeholder.
_SHAPES = (
    (
        "a private key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\\++[nr]|\s)*+"
        r"(?:(?s:(?!-----BEGIN).){16,20000}?-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        # With no end in sight, its lines may still be numbered, quoted or led by a cipher's name.
        rf"|(?:(?s:.){{0,100}}?{_KEY_LINE})++(?:(?:\\++[nr]|\s)++[A-Za-z0-9+/=]{{16,}})?"
        r"|(?:[A-Za-z0-9+/=]{16,}+(?:\\++[nr]|\s)*+)+)",
    ),
    ("an AWS access key", ("akia", "asia"), _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (
        "a GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
    ),
    ("a GitLab token", ("glpat-",), r"glpat-[\w-]{16,}"),
    ("an API key", ("sk-",), _START + r"sk-(?=(?:[a-z_-]{0,60}+[A-Z0-9]){2})[\w-]{20,}"),
    (
        "a Stripe key",
        ("k_live_", "k_test_", "whsec_"),
        _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    ),
    (
        "a Slack token",
        ("xox", "xapp-", "hooks.slack"),
        r"(?:xox[abceprs]-|xapp-\d-)[\w-]{10,}|hooks\.slack\.com/services/[\w/]{20,}",
    ),
    ("a Google API key", ("aiza", "ya29.", "gocspx-"), r"AIza[\w-]{30,}|(?:ya29\.|GOCSPX-)[\w-]{20,}"),
    (
        "an access token",
        ("npm_", "hf_", "pypi-", "sg.", "gsk_", "xai-", "dop_v1_", "shpat_", "sbp_", "lin_api_", "ntn_", "hvs."),
        _START + r"(?:(?:npm|hf|gsk|dop_v1|shpat|sbp|lin_api|ntn)_[A-Za-z0-9]{30,}|xai-[A-Za-z0-9]{40,}"
        r"|pypi-Ag[\w-]{40,}|hvs\.[\w-]{24,}|SG\.[\w-]{20,}+\.[\w-]{20,})",
    ),
    ("a private key", ("age-secret-key-",), r"AGE-SECRET-KEY-1[A-Z0-9]{40,}"),
    ("a webhook's secret", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d+/(?P<sure>[\w-]{30,})"),
    (
        "a JSON web token",
        ("eyj",),
        # Every part goes: an encrypted one has five, any may be short or padded, and one may be empty.
        rf"(?:(?<![\w-])|(?<=\\[nrt])|(?<=%[23][0D]))eyJ(?=hbGci|[\w=-]{{8,}}+\.){_JWT_PART}(?:\.\.?{_JWT_PART})*+",
    ),
    ("a bearer token", ("bearer ",), _START + r"(?i:bearer) {1,9}(?P<secret>[\w.~+/=-]{12,})"),
    ("a password", ("basic ",), r"(?i:authorization)\W{1,6}(?i:basic) {1,9}(?P<sure>[\w+/=]{8,})"),
    (
        "a bearer token",
        ("authorization",),
        r"""(?i:authorization)[\\"']{0,4}:[ \\"']{0,6}(?i:bearer|token|bot|apikey) (?![A-Z_]+\b)"""
        r"(?P<sure>[\w.~+/=:-]{16,})",
    ),
    (
        "a session cookie",
        ("cookie:",),
        r"(?i:cookie:[^\n]{0,200}?(?:session|sid|auth|token)[\w.-]{0,20})=(?P<secret>[\w.%+/=:-]{16,})",
    ),
    (
        "a password in a URL",
        ("://",),
        # After a port, a slash starts the path. Otherwise it may be part of the password.
        r"""://[^\s:/@"'\[]{0,200}+:(?!\d{1,5}[/"',?]|[$<{])(?P<sure>[^\s/]{3,200}|[\w+/=]{3,200})@""",
    ),
    (
        "a signature in a URL",
        ("sig=", "signature="),
        r"(?i:[?&;](?:sig|[a-z-]{0,9}signature))=(?P<secret>[\w%+/=-]{24,})",
    ),
    (
        "a password or key",
        ("pass", "secret", "token", "key", "pwd", "credential", "auth"),
        r"(?=[_;ACEMPSTacempst])"  # Their first letters, which lets the search pass over most of a text.
        rf"(?i:pass(?:word|wd|phrase)?|[_;]pwd|secret|token|{_KEY_NAME}|credentials?|(?<=[_\"])auth)"
        r"""(?:\\{0,3}["'])?(?:[ \t]{0,9}(?::=|=>|[:=])[ \t]{0,9}|(?:(?<=[wW]ord)|(?<=API key)) is )""" + _VALUE,
    ),
    (
        "a password",
        ("passw", "passphrase"),
        # Words with spaces between them are a label or a message.
        r"""(?i:pass(?:word|wd|phrase))(?:\\{0,3}["'])?[ \t]{0,9}[:=][ \t]{0,9}(?=[\\"']{1,4}[^\s"']{8,200}+["'])"""
        r"""(?![\\"']{1,4}[\w.-]{0,40}(?i:password|required))""" + _QUOTED_VALUE,
    ),
    (
        "a password or key",
        ("--pass", "--token", "--secret", "--api-key", "--client-secret"),
        r"--(?:password|passphrase|token|secret|api-key|client-secret) " + _VALUE,
    ),
    (
        "a password",
        ("curl ",),
        r"""curl [^\n]{0,300}?(?<= )(?:-u|--user) ?["']?[\w.@-]{1,80}:(?P<sure>[^\s"'`\\]{4,})""",
    ),
    ("a password", ("mysql",), r"""mysql(?:dump|admin)? [^\n]{0,200}?(?<= )-p["']?(?P<secret>[^\s"'`\\]{6,})"""),
    (
        "a password or key",
        ("pass", "secret", "token", "key", "pwd", "credential"),
        _VARIABLE + r"(?![\\\"']{1,4}[$~/.])" + _QUOTED_VALUE,
    ),
    (
        "a password or key",
        ("pass", "secret", "token", "key", "pwd", "credential"),
        _VARIABLE + r"""\\{0,3}["']?(?!os\.|process\.env|~?\.{0,2}/[a-z.]{1,20}/)(?P<sure>[^\s"'`;\\]{6,})""",
    ),
)
# These are told by the name beside them, and not by a shape of their own.
BY_NAME = ("a password", "a password or key", "a password in a URL", "a bearer token", "a session cookie")
_SIGNS = {sign for _, signs, _ in _SHAPES for sign in signs}
# The end of a key whose start is out of sight, spelled backwards so that the search can start from its last line.
_KEY_END = r"-----YEK ETAVIRP [A-Z0-9 ]{0,30}DNE-----(?:(?s:.){0,100}?" + _KEY_LINE + ")+"
_PLACEHOLDER = (
    r"(?i)^[<{%\[(*…]|^\$[{(]|^\$\w+\W?$|^\$env:|\.\.\.|xxxx|\*\*\*|^(?:your|my)[_-]\D*$|changeme|placeholder|redacted"
    r"|^(?:pass|password|passwd|pwd|secret|token|postgres|root|guest|admin|test|true|false|example)\W?$"
)
_CODE = (
    r"[(\[]|^[A-Za-z_]+(?:\??\.[A-Za-z_]\w{0,24})+[.!]?$"
    r"|^[A-Z][A-Z0-9]*_[A-Z0-9_]+\.?$|^(?:~|\.{0,2})/[\w./-]+$|://|^[a-z]+(?:[-_:/][a-z]+)+\d{0,2}\.?$|^\$"
)


class Secret(NamedTuple):
    what: str
    start: int
    end: int


def find(text: str) -> Iterator[Secret]:
    lowered = text.lower()
    present = {sign for sign in _SIGNS if sign in lowered}
    for what, signs, shape in _SHAPES if present else ():
        if present.isdisjoint(signs):
            continue
        for match in _compiled(shape).finditer(text):
            group = match.lastgroup or 0
            value = match[group]
            if group and is_placeholder(value):
                continue
            if group != "secret" or _looks_random(value):
                yield Secret(what, *match.span(group))
    if "private key-----" in lowered:
        for match in _compiled(_KEY_END).finditer(text[::-1]):
            yield Secret("a private key", len(text) - match.end(), len(text) - match.start())


def mask(text: str) -> str:
    pieces, done = [], 0
    for secret in sorted(find(text), key=lambda secret: secret.start):
        if secret.start >= done:
            pieces += [text[done : secret.start], "[secret]"]
        done = max(done, secret.end)
    return "".join(pieces) + text[done:]


def is_placeholder(value: str) -> bool:
    return bool(_compiled(_PLACEHOLDER).search(value))


def _looks_random(value: str) -> bool:
    """Whether what follows `token:` is a credential, and not a word, a variable or a path."""
    if _compiled(_CODE).search(value):
        return False
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return mixed or (len(value) >= 24 and sum(map(str.isupper, value)) >= len(value) / 4)


@cache
def _compiled(shape: str) -> re.Pattern[str]:
    return re.compile(shape)
