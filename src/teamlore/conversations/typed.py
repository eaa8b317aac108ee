"""Did the person type these words in this clone?

The prompt hook keeps no text, only a salted checksum of each overlapping piece of a prompt. A quote is in the prompt
when its own checksums stand there in the same order. Older prompts are looked for in the captured conversations.
"""

import os
import re
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, cycle
from zlib import adler32, crc32

from teamlore.conversations import chat
from teamlore.hosts import speaker
from teamlore.store import files, private, state_files
from teamlore.store.index import Index
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.text.limits import ends
from teamlore.text.plain import one_line, visible
from teamlore.text.scrub import scrub
from teamlore.tuples import NamedTuple

_FOLDER = "typed"
_PIECE = 10  # Bytes. A shorter quote has a checksum of its own.
_RECENT_SECONDS = 3600
_PROMPT_END = 4000  # Of a long paste, this many characters count at each end.
_SESSION_BYTES, _SESSIONS = 200_000, 100
_LONGEST_REPLY, _LONGEST_QUESTION = 200, 300
# In bytes of letters, so that a script with no spaces, whose letters say more, needs fewer of them.
_SHORTEST_PHRASE, _SHORTEST_QUOTE, _CLEAR_QUOTE = 11, 16, 28
_PHRASE_WORDS, _SHORT_WORDS = 3, 6
_UNSEEN = dict.fromkeys(map(ord, "\"'`´‘’‚‛“”„‟«»‹›「」『』〝〞〟ʼ′″"))


class Quote(NamedTuple):
    """Words that the person is known to have typed."""

    words: str
    question: str = ""  # What they answered, where they would say little without it.
    session: str = ""  # The host's id for the session in which they were typed.
    conversation: str = ""  # The id of its record, if they were found there.
    typed_at: float = 0.0  # Tells one prompt of a session from another. Unknown in a captured conversation.
    at: str = ""  # When it was said, if `learn` found it.


class _Prompt(NamedTuple):
    pieces: str
    phrases: list[int]  # For a short reply to a question: a checksum of each run of a few words.
    question: str  # Scrambled.
    at: float = 0.0
    edges: str = "0"  # In hex, a bit for each byte at which a word begins or ends.
    runs: Sequence[int] = ()  # A checksum of each run of words that is shorter than a piece.


class _Session(NamedTuple):
    id: str
    asked: str  # The question that waits for a reply, scrambled.
    prompts: list[_Prompt]


def note(place: Place, session: str, prompt: str) -> None:
    """The person has typed `prompt`."""
    text = ends(scrub(speaker.words(prompt)), _PROMPT_END, "\0")
    with suppress(OSError):
        base = private.writable(place)
        kept = _opened(base, session)
        question = kept.asked if _is_reply(text, _question(session, kept.asked)) else ""
        phrases = [_checksum(session, each) for each in _phrases(text)] if question else []
        words = _words(text)
        runs = [_checksum(session, each) for each in _short_runs(words)] if len(text) <= _PROMPT_END else []
        noted = _Prompt(_pieces(session, b"".join(words)), phrases, question, time.time(), f"{_edges(words):x}", runs)
        prompts = [*kept.prompts, noted]
        while len(repr(prompts)) > _SESSION_BYTES:
            del prompts[: len(prompts) // 4 + 1]
        state_files.save_disposable(_path(base, session), _Session(session, "", prompts))


def note_question(place: Place, session: str, question: str) -> None:
    """The agent's turn has ended in `question`. It is kept only if a short reply comes."""
    with suppress(OSError):
        scrambled = _scrambled(session, one_line(question, _LONGEST_QUESTION).encode(errors="replace"))
        base = private.writable(place)
        state_files.save_disposable(_path(base, session), _opened(base, session)._replace(asked=scrambled.hex()))


def forget(place: Place, session: str) -> None:
    for base in private.folders(place):
        files.discard(_path(base, session))


def doubt(place: Place, conversation: str) -> None:
    """An agent has imported this conversation from a file, which it may have written itself."""
    files.replace_disposable(_doubt_mark(private.writable(place), conversation), b"")


def is_doubted(place: Place, conversation: str) -> bool:
    return any(os.path.exists(_doubt_mark(base, conversation)) for base in private.folders(place))


def verify(store: Store, said: str, rule: str = "") -> Quote | None:
    """The quote, if the person typed it, and it can carry the rule alone or with the question that it answered."""
    if not can_be_quoted(words := one_line(said)):
        return None
    everything = store.with_conversations().with_archive()
    alone = stands_alone(words, rule)
    found = _in_noted(store, words, alone) or everything.read(lambda index: _in_captured(store, index, words, alone))
    return found._replace(question="") if found and len(_letters(words)) >= _CLEAR_QUOTE else found


def can_be_quoted(words: str) -> bool:
    from teamlore.text.secret_answers import password_marks  # The prompt hook loads this module.

    return bool(_letters(words)) and "[secret]" not in words and not password_marks(words)


def stands_alone(words: str, rule: str = "") -> bool:
    """Two words carry a rule only if they name its subject: "use pnpm" can, and "yes please" cannot."""
    from teamlore.recall.query import parse

    is_phrase = len(words.split()) >= _PHRASE_WORDS
    if len(_letters(words)) >= (_SHORTEST_PHRASE if is_phrase else _SHORTEST_QUOTE):
        return True
    is_several = len(words.split()) > 1 or (any(map(_is_unspaced, words)) and len(_words(words)) > 2)
    return is_several and not parse(words).weights.keys().isdisjoint(parse(rule).weights)


def is_same(one: str, other: str) -> bool:
    return _letters(one) == _letters(other)


def occurs(words: str, prompt: str, question: str, alone: bool) -> bool:
    """`verify`'s test, for a prompt whose text is at hand. Unless they stand `alone`, they must answer `question`."""
    if not alone:
        return _is_reply(prompt, question) and _letters(words) in _phrases(prompt)
    quote, text = _folded(words), _folded(prompt)
    return quote in text and _is_whole(_places(quote, text), len(quote), _edges(_words(prompt)))


def _is_reply(prompt: str, question: str) -> bool:
    return bool(question) and len(prompt) <= _LONGEST_REPLY and not chat.ignores(prompt)


def _in_noted(store: Store, words: str, alone: bool) -> Quote | None:
    sessions = [each for each in map(_load, _newest_first(*private.folders(store.place))) if each and each.prompts]
    sessions.sort(key=lambda each: -each.prompts[-1].at)
    for session in sessions:
        phrase = _checksum(session.id, _letters(words))
        prompts = _holding(session, words) if alone else [each for each in session.prompts if phrase in each.phrases]
        if not alone and session.id != store.actor.session:
            # Some hosts do not say which conversation calls, so the one that the person is in now counts too.
            prompts = [each for each in prompts if session is sessions[0] and time.time() - each.at < _RECENT_SECONDS]
        if prompts:
            return Quote(words, _question(session.id, prompts[-1].question), session.id, typed_at=prompts[-1].at)
    return None


def _holding(session: _Session, words: str) -> list[_Prompt]:
    quote = _folded(words)
    if len(quote) < _PIECE:
        return [each for each in session.prompts if _checksum(session.id, quote) in each.runs]
    pieces = bytes.fromhex(_pieces(session.id, quote))

    def holds(prompt: _Prompt) -> bool:
        starts = (at // 2 for at in _places(pieces, bytes.fromhex(prompt.pieces)) if at % 2 == 0)
        return _is_whole(starts, len(quote), int(prompt.edges, 16))

    return list(filter(holds, session.prompts))


def _in_captured(store: Store, index: Index, words: str, alone: bool) -> Quote | None:
    for conversation, session, prompt, before in index.prompts():
        if not occurs(words, prompt, before, alone) or speaker.sender(prompt) != speaker.PERSON:
            continue
        text = speaker.words(prompt)
        question = one_line(" ".join(map(str, chat.closing_questions(before))), _LONGEST_QUESTION)
        counts = occurs(words, text, question, alone) and not is_doubted(store.place, conversation)
        if counts and (alone or _is_current(store, index, conversation, session)):
            return Quote(words, question if _is_reply(text, question) else "", session, conversation)
    return None


def _is_current(store: Store, index: Index, conversation: str, session: str) -> bool:
    """Whether a bare reply in a captured conversation still counts. One whose prompts were noted is judged by those."""
    if session and session == store.actor.session:
        return True
    since = clock.stamp(days_ago=_RECENT_SECONDS / 86400)
    is_noted = any(os.path.exists(_path(base, session)) for base in private.folders(store.place))
    return not is_noted and any(each.created >= since for each in index.with_ids([conversation]))


def _places(part: bytes, whole: bytes) -> Iterator[int]:
    at = -1
    while (at := whole.find(part, at + 1)) >= 0:
        yield at


def _is_whole(starts: Iterator[int], length: int, edges: int) -> bool:
    return any(edges >> start & 1 and edges >> (start + length) & 1 for start in starts)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", visible(text).translate(_UNSEEN)).casefold().translate(_UNSEEN)


def _folded(text: str) -> bytes:
    """Without letter case, white space or quotation marks."""
    return "".join(_plain(text).split()).encode(errors="replace")


def _words(text: str) -> list[bytes]:
    """The folded text, cut wherever a quote may begin or end."""
    spaced = (each if each.isalnum() and not _is_unspaced(each) else f" {each} " for each in _plain(text))
    return [word.encode(errors="replace") for word in "".join(spaced).split()]


def _is_unspaced(letter: str) -> bool:
    """From Thai to Burmese, Khmer, and the scripts of East Asia."""
    return "\u0e00" <= letter < "\u10a0" or "\u1780" <= letter < "\u1800" or letter >= "\u2e80"


def _edges(words: list[bytes]) -> int:
    return sum(1 << at for at in accumulate(map(len, words), initial=0))


def _short_runs(words: list[bytes]) -> set[bytes]:
    runs = (b"".join(words[at : at + length]) for at in range(len(words) - 1) for length in range(2, _SHORT_WORDS))
    return {run for run in runs if len(run) < _PIECE}


def _letters(text: str) -> bytes:
    return "".join(filter(str.isalnum, _folded(text).decode())).encode()


def _phrases(reply: str) -> set[bytes]:
    """Whole words only, since "no" is not said by "not now"."""
    words = [_letters(each) for each in re.split(r"[\s,;:.!?、。，；：！？]+", reply)]
    runs = (words[start : start + length] for start in range(len(words)) for length in range(1, _SHORT_WORDS + 1))
    return {phrase for phrase in map(b"".join, runs) if len(phrase) < _SHORTEST_QUOTE}


def _pieces(session: str, data: bytes) -> str:
    salt = _checksum(session, b"")
    sums = (crc32(data[at : at + _PIECE], salt) & 0xFFFF for at in range(len(data) - _PIECE + 1))
    return "".join(f"{each:04x}" for each in sums)


def _checksum(session: str, data: bytes) -> int:
    return crc32(session.encode(errors="replace") + data)


def _question(session: str, scrambled: str) -> str:
    return _scrambled(session, bytes.fromhex(scrambled)).decode(errors="replace")


def _scrambled(session: str, data: bytes) -> bytes:
    """Its own inverse. This is no cipher: it keeps a question out of a search of the disk, and out of plain sight."""
    key = _checksum(session, b"question").to_bytes(4)
    return bytes(each ^ mask for each, mask in zip(data, cycle(key)))


def _opened(base: str, session: str) -> _Session:
    """A new session pushes out the oldest."""
    if kept := _load(_path(base, session)):
        return kept
    for path in list(_newest_first(base))[_SESSIONS - 1 :]:
        files.discard(path)
    return _Session(session, "", [])


def _load(path: str) -> _Session | None:
    return state_files.load(path, lambda saved: _Session(saved[0], saved[1], [_Prompt(*each) for each in saved[2]]))


def _newest_first(*bases: str) -> Iterator[str]:
    found = []
    for base in bases:
        with suppress(OSError):
            found += [(entry.stat().st_mtime_ns, entry.path) for entry in os.scandir(os.path.join(base, _FOLDER))]
    return (path for _, path in sorted(found, reverse=True))


def _path(base: str, session: str) -> str:
    key = session.encode(errors="replace")
    return os.path.join(base, _FOLDER, f"{crc32(key):08x}{adler32(key):08x}.json")


def _doubt_mark(base: str, conversation: str) -> str:
    return os.path.join(base, "capture", f"{conversation}.doubted")
