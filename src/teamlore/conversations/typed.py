"""Did the person type these words in this clone?

The prompt hook keeps no text, only a salted checksum of each overlapping piece of a prompt. A quote is in the prompt
when its own checksums stand there in the same order. Older prompts are looked for in the captured conversations.
"""

import os
import re
import time
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from typing import NamedTuple
from zlib import adler32, crc32

from teamlore.hosts import speaker
from teamlore.store import files, private, state_files
from teamlore.store.index import Index
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.text.plain import one_line, visible
from teamlore.text.scrub import scrub

_FOLDER = "typed"
_PIECE = 10  # Bytes. No quote that stands alone is shorter.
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


class _Prompt(NamedTuple):
    pieces: str
    phrases: list[int]  # For a short reply to a question: a checksum of each run of a few words.
    question: str  # Scrambled.
    at: float = 0.0


class _Session(NamedTuple):
    id: str
    asked: str  # The question that waits for a reply, scrambled.
    prompts: list[_Prompt]


def note(place: Place, session: str, prompt: str) -> None:
    """The person has typed `prompt`."""
    text = scrub(speaker.words(prompt))
    if len(text) > 2 * _PROMPT_END:
        text = f"{text[:_PROMPT_END]}\0{text[-_PROMPT_END:]}"
    with suppress(OSError):
        kept = _opened(place, session)
        question = kept.asked if len(text) <= _LONGEST_REPLY else ""
        phrases = [_checksum(session, each) for each in _phrases(text)] if question else []
        prompts = [*kept.prompts, _Prompt(_pieces(session, text), phrases, question, time.time())]
        while len(repr(prompts)) > _SESSION_BYTES:
            del prompts[: len(prompts) // 4 + 1]
        _save(place, _Session(session, "", prompts))


def note_question(place: Place, session: str, question: str) -> None:
    """The agent's turn has ended in `question`. It is kept only if a short reply comes."""
    with suppress(OSError):
        scrambled = _scrambled(session, one_line(question, _LONGEST_QUESTION).encode(errors="replace"))
        _save(place, _opened(place, session)._replace(asked=scrambled.hex()))


def forget(place: Place, session: str) -> None:
    for base in _bases(place):
        files.discard(_path(base, session))


def doubt(place: Place, conversation: str) -> None:
    """An agent has imported this conversation from a file, which it may have written itself."""
    files.replace_disposable(_doubt_mark(private.writable(place), conversation), b"")


def is_doubted(place: Place, conversation: str) -> bool:
    return any(os.path.exists(_doubt_mark(base, conversation)) for base in _bases(place))


def verify(store: Store, said: str) -> Quote | None:
    """The quote, if the person typed it, and it can carry a rule alone or with the question that it answered."""
    from teamlore.text.secret_answers import password_marks  # The prompt hook loads this module.

    words = one_line(said)
    if not _letters(words) or "[secret]" in words or password_marks(words):
        return None
    everything = store.with_conversations().with_archive()
    found = _in_noted(store.place, words) or everything.read(lambda index: _in_captured(store.place, index, words))
    return found._replace(question="") if found and len(_letters(words)) >= _CLEAR_QUOTE else found


def stands_alone(words: str) -> bool:
    """A word or two, such as "yes please", carry no rule."""
    is_phrase = len(words.split()) >= _PHRASE_WORDS
    return len(_letters(words)) >= (_SHORTEST_PHRASE if is_phrase else _SHORTEST_QUOTE)


def occurs(words: str, prompt: str, question: str = "") -> bool:
    """`verify`'s test, for a prompt whose text is at hand. `question` is the one that it answered."""
    if stands_alone(words):
        return _folded(words) in _folded(prompt)
    return bool(question) and len(prompt) <= _LONGEST_REPLY and _letters(words) in _phrases(prompt)


def _in_noted(place: Place, words: str) -> Quote | None:
    alone = stands_alone(words)
    for session in filter(None, map(_load, _newest_first(*_bases(place)))):
        pieces, phrase = _pieces(session.id, words), _checksum(session.id, _letters(words))
        for prompt in reversed(session.prompts):
            if pieces in prompt.pieces if alone else phrase in prompt.phrases:
                question = _scrambled(session.id, bytes.fromhex(prompt.question))
                return Quote(words, question.decode(errors="replace"), session.id, typed_at=prompt.at)
    return None


def _in_captured(place: Place, index: Index, words: str) -> Quote | None:
    from teamlore.conversations.chat import closing_questions

    for conversation, session, prompt, before in index.prompts():
        if not occurs(words, prompt, before) or speaker.sender(prompt) != speaker.PERSON:
            continue
        asked = closing_questions(before) if len(prompt) <= _LONGEST_REPLY else []
        question = one_line(" ".join(map(str, asked)), _LONGEST_QUESTION)
        if occurs(words, speaker.words(prompt), question) and not is_doubted(place, conversation):
            return Quote(words, question, session, conversation)
    return None


def _folded(text: str) -> bytes:
    """Without letter case, white space or quotation marks."""
    plain = unicodedata.normalize("NFKC", visible(text).translate(_UNSEEN)).casefold().translate(_UNSEEN)
    return "".join(plain.split()).encode(errors="replace")


def _letters(text: str) -> bytes:
    return "".join(filter(str.isalnum, _folded(text).decode())).encode()


def _phrases(reply: str) -> set[bytes]:
    """Whole words only, since "no" is not said by "not now"."""
    words = [_letters(each) for each in re.split(r"[\s,;:.!?、。，；：！？]+", reply)]
    runs = (words[start : start + length] for start in range(len(words)) for length in range(1, _SHORT_WORDS + 1))
    return {phrase for phrase in map(b"".join, runs) if len(phrase) < _SHORTEST_QUOTE}


def _pieces(session: str, text: str) -> str:
    data, salt = _folded(text), _checksum(session, b"")
    sums = (crc32(data[at : at + _PIECE], salt) & 0xFFFF for at in range(len(data) - _PIECE + 1))
    return "".join(f"{each:04x}" for each in sums)


def _checksum(session: str, data: bytes) -> int:
    return crc32(session.encode(errors="replace") + data)


def _scrambled(session: str, data: bytes) -> bytes:
    """Its own inverse. This is no cipher: it keeps a question out of a search of the disk, and out of plain sight."""
    key = _checksum(session, b"question").to_bytes(4)
    return bytes(each ^ mask for each, mask in zip(data, cycle(key)))


def _opened(place: Place, session: str) -> _Session:
    """A new session pushes out the oldest."""
    base = private.writable(place)
    if kept := _load(_path(base, session)):
        return kept
    for path in list(_newest_first(base))[_SESSIONS - 1 :]:
        files.discard(path)
    return _Session(session, "", [])


def _load(path: str) -> _Session | None:
    return state_files.load(path, lambda saved: _Session(saved[0], saved[1], [_Prompt(*each) for each in saved[2]]))


def _save(place: Place, session: _Session) -> None:
    state_files.save_disposable(_path(private.writable(place), session.id), session)


def _newest_first(*bases: str) -> Iterator[str]:
    found = []
    for base in bases:
        with suppress(OSError):
            found += [(entry.stat().st_mtime_ns, entry.path) for entry in os.scandir(os.path.join(base, _FOLDER))]
    return (path for _, path in sorted(found, reverse=True))


def _bases(place: Place) -> list[str]:
    return [base for base in (private.find(place), private.spool(place)) if base]


def _path(base: str, session: str) -> str:
    key = session.encode(errors="replace")
    return os.path.join(base, _FOLDER, f"{crc32(key):08x}{adler32(key):08x}.json")


def _doubt_mark(base: str, conversation: str) -> str:
    return os.path.join(base, "capture", f"{conversation}.doubted")
