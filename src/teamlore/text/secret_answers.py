"""The answer to a question about a credential is a secret, whatever it looks like."""

import re
from collections.abc import Iterable, Sequence
from zlib import crc32

# A secret's length and checksum, by which it is known again without being kept.
Mark = Sequence[int]

_CLOSING = 1500
_MOST_WORDS = 5
_MOST_PLAIN_WORDS = 3
_SIGNS = (
    r"pass ?(?:words?|wd|phrases?|codes?|wort)|pwd?|(?:db|admin|root|smtp) pass|secrets?|tokens?|cred(?:ential)?s?"
    r"|(?:api)?keys?|(?-i:PIN|PAT)s?|(?:the|what|which|your) pin|otp|jwt|dsn|logins?|connection (?:string|ur[il])"
    r"|(?:database|db|webhook) ur[il]|session cookie|(?:seed|recovery) phrase|(?:sign|log) in with"
    r"|(?:access|auth|verification|recovery|security|one time|2fa|mfa|pin) codes?"
    r"|kennwort|contraseña|mot de passe|senha|hasł[oa]|wachtwoord|парол\w+"
)
_CREDENTIAL = rf"(?i)\b(?:{_SIGNS})\b|密码|密碼|パスワード|비밀번호"
_OTHER_SENSE = (
    r"(?i)\b(?:primary|foreign|cache|sort|partition|shard|idempotency|unique|composite|natural|surrogate|public|config"
    r"|json|yaml|dict|map|object|lookup|translation|shortcut|hot|arrow|escape|enter|tab|design|input|output|max)"
    r" (?:key|token)s?\b|\b(?:after|before|on|at|social|failed) logins?\b"
)
# What makes "password" the subject of a policy, as in "password hashing", and not a value that is wanted.
_POLICY = (
    r"(?:hash\w*|algorithms?|polic(?:y|ies)|rules?|requirements?|length|sizes?|strength|complexity|reset|managers?"
    r"|management|rotat\w+|expir\w+|lifetimes?|ttl|timeouts?|formats?|types?|schemes?|fields?|columns?|forms?|pages?"
    r"|screens?|flows?|methods?|providers?|librar(?:y|ies)|budgets?|limits?|counts?|usage|buckets?|stor(?:e|ed|age)"
    r"|validat\w+|refresh|scann\w+|bindings?|nam(?:es?|ing)|prefix|attempts?|encrypted|revoked?|logged|kept|live)\b"
)
_HOW_MUCH_OR_WHICH = r"(?i)\W*(?:how (?:many|much|long|often)\b|(?:should|shall)\b.* or\b)"
_HOW_TO_TREAT = rf"(?i)\W*(?:should|shall|must|do|does|how|where|when|which (?:\w+ )?(?={_POLICY})).*?\b{_POLICY}"
_REQUEST = (
    r"(?i)\b(?:please|i(?: \w+|'ll)? need|(?:send|give|tell) me|let me know)\b|^\W*(?:paste|enter|provide|share)\b"
)
_FILLER_WORDS = (
    "a an and are as at be can choose could do does for from give here i in is it its it's just key let's like me my "
    "no now of ok okay on one ones or our password pick please prefer put s same secret set shall should sure thanks "
    "that the them there they this to token try use used value values want we what which with would yes you your "
    "else instead new other tell then"
)
_FILLER = frozenset(_FILLER_WORDS.split())
_NAME_OR_PATH = r"\$?[A-Z]+(?:_[A-Z]+)+|[~.]?/?[a-z._-]*/[a-z./_-]+|[a-z_-]*(?:\.[a-z]+)+|[A-Za-z][a-z]*'[a-z]+"


def asks_for_secret(question: str) -> bool:
    """When in doubt, it does."""
    return any(map(_wants_credential, _sentences(question)))


def mentions_credential(text: str) -> bool:
    spaced = _spaced(text)
    return bool(re.search(_CREDENTIAL, spaced) and re.search(_CREDENTIAL, re.sub(_OTHER_SENSE, "", spaced)))


def password_marks(text: str) -> list[Mark]:
    """The words that are spelled as passwords are, whatever was asked."""
    return [_mark(word) for word in _words(text) if _looks_like_a_password(word)][: 2 * _MOST_WORDS]


def secret_request(message: str) -> str:
    """The sentence, near the end of an agent's message, that asks the person for a credential."""
    closing = re.sub(r"(?s)```.*?(?:```|\Z)", "\n", message)[-_CLOSING:]
    if not re.search(_CREDENTIAL, _spaced(closing)):
        return ""
    before = ""
    for sentence in _sentences(closing):
        # "It needs a password. What should I use?"
        meant = f"{before} {sentence}" if _is_vague(sentence) else sentence
        if (re.search("[?？]", sentence) or re.search(_REQUEST, sentence)) and asks_for_secret(meant):
            return meant.strip()
        is_item = re.match(r"[-*•] ", sentence)
        if is_item and before.endswith(":") and re.search(_REQUEST, before) and asks_for_secret(sentence):
            return f"{before} {sentence}"
        before = before if is_item else sentence
    return ""


def tells_nothing(reply: str) -> bool:
    """Whether a reply is only yes, no, or the name of the variable that holds the secret."""
    return bool(re.fullmatch(r"(?i:yes|no)\W?|\$[A-Z]+(?:_[A-Z][A-Z0-9]*)+", reply.strip()))


def marks(question: str, reply: str) -> list[Mark]:
    """The words of a reply that may be the secret itself, so that it is known when an agent repeats it."""
    asked = set(_words(question.lower()))
    words = [each for each in _words(reply) if len(each) >= 4 and each.lower() not in asked | _FILLER]
    words = [each for each in words if not re.fullmatch(_NAME_OR_PATH, each)]
    odd = [each for each in words if not each.isalpha()]
    chosen = odd or (words if len(words) <= _MOST_PLAIN_WORDS else [])
    return [_mark(each) for each in dict.fromkeys(chosen[: 2 * _MOST_WORDS])]


def gives_away(text: str, known: Sequence[Mark]) -> bool:
    """Whether `text` repeats a secret. One that is an ordinary word counts only beside talk of a credential."""
    if without_marked(text, known) == text:
        return False
    without_ordinary_words = " ".join(word for word in _words(text) if not word.isalpha())
    return mentions_credential(text) or without_marked(without_ordinary_words, known) != without_ordinary_words


def without_marked(text: str, known: Iterable[Mark]) -> str:
    wanted = {(length, checksum) for length, checksum in known}
    lengths = sorted({length for length, _ in wanted}, reverse=True)
    pieces, done = [], 0
    for start in re.finditer(r"(?<![^\W_])\S", text) if wanted else ():
        at = start.start()
        found = next((size for size in lengths if (size, _checksum(text[at : at + size])) in wanted), 0)
        if found and at >= done and not text[at + found : at + found + 1].isalnum():
            pieces += [text[done:at], "[secret]"]
            done = at + found
    return "".join(pieces) + text[done:]


def _wants_credential(sentence: str) -> bool:
    text = re.sub(_OTHER_SENSE, "", _spaced(sentence))
    if re.match(_HOW_MUCH_OR_WHICH, text) or re.match(_HOW_TO_TREAT, text):
        return False
    return any(not re.match(rf"(?i) {_POLICY}", text[each.end() :]) for each in re.finditer(_CREDENTIAL, text))


def _is_vague(sentence: str) -> bool:
    return _FILLER.issuperset(re.findall(r"\w+", sentence.lower())) and not re.search(_CREDENTIAL, sentence)


def _sentences(text: str) -> list[str]:
    """A second question in one sentence, as in "…, and what is its password?", counts as its own."""
    parts = re.split(r"(?<=[.?!;])[\"')*]*\s+|(?<=[。？！])|\n|,? (?:and|or) (?=wh(?:at|ich)\b)", text)
    return [each.strip() for each in parts if each.strip()]


def _spaced(text: str) -> str:
    """`DB_PASSWORD` and `apiKey`, as words."""
    return re.sub(r"[_`*-]+|(?<=[a-z])(?=[A-Z])", " ", text).replace("  ", " ")


def _words(text: str) -> list[str]:
    bare = (each.rstrip(".,;:!?").strip("\"'`“”‘’()").rstrip(".,;:!?") for each in text.split())
    return [re.sub(r"^[A-Za-z_]+[=:](?=[^=/])", "", each) for each in bare]


def _looks_like_a_password(word: str) -> bool:
    """Names such as Argon2id, AES-256-GCM and Python3.11 each lack something."""
    wanted = ("[a-z]{3}", "[A-Z]", r"\d.*\d", "[-_!@#$%^&*+]")
    return len(word) >= 8 and not set(word) & set("/.(") and all(re.search(each, word) for each in wanted)


def _mark(word: str) -> Mark:
    return len(word), _checksum(word)


def _checksum(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))
