"""What was decided and why, in the few words that a brief can hold."""

import re
from collections.abc import Sequence

from teamlore.records.adr.fields import clean_title, is_blank
from teamlore.records.adr.outline import Block, plain
from teamlore.records.adr.sections import Section, find
from teamlore.records.adr.words import ONE_LINE_ROLES, OPTION_ROLES, fold, is_status
from teamlore.text.limits import size
from teamlore.text.plain import one_line, sentences

_WHY_BYTES = 400
_LONGEST_SENTENCE = 450
_Y_STATEMENT = re.compile(r"(?is)\W*in the context of\b(.*?)\b((?:we|I)(?: have)? (?:decided?|chose)\b.*)")
_SEE_BELOW = re.compile(r"(?i),? because (?:it )?comes out best(?: \(see [^()]*\))?")
# Instructions that a template leaves behind.
_BOILERPLATE = re.compile(
    r"(?i)\W*(?:(?:tbd|tbc|todo|to be (?:decided|determined))\W*$|(?:what is )?the change that we.re proposing"
    r"|(?:what is )?the issue (?:that we.re seeing|motivating this)|what becomes easier or more)"
)


def y_statement(blocks: Sequence[Block]) -> str:
    """The "we decided ... to achieve ..." half of a Y-statement."""
    for at, block in enumerate(blocks[:30]):
        if re.match(r"(?i)\W*in the context of\b", block.source):
            text = block.text if _Y_STATEMENT.match(block.text) else prose(blocks[at : at + 6], 1500)
            match = _Y_STATEMENT.match(text)
            if match and re.search(r"(?i)\bfac(?:ing|ed)\b", match[1]):
                return match[2][0].upper() + match[2][1:]
    return ""


def why_of(title: str, sections: Sequence[Section], blocks: Sequence[Block], merits: str) -> str:
    """`merits` are the chosen option's own, for a decision that only says "see below"."""
    # A status, a date or a list of options is never a reason, wherever it stands.
    asides = {block for found in find(sections, *ONE_LINE_ROLES, *OPTION_ROLES, "meta") for block in found}

    def first(*roles: str) -> str:
        texts = (_said(found, asides) for found in find(sections, *roles))
        return next((text for text in texts if text and not _is_copied(text, title)), "")

    decision = y_statement(blocks) or first("decision", "proposal", "summary")
    decision = re.sub(r"(?i)^chosen(?: option)?: ", "Chose ", _SEE_BELOW.sub("", decision))
    if fold(decision) == fold(title):
        decision = ""
    reasoned = re.search(r"(?i)\b(?:because|to achieve)\b", shorten(decision, _WHY_BYTES))
    reason = first("why") or (f"In its favour: {merits}" if merits and not reasoned else "")
    if not reason and not reasoned:
        reason = first("context")
        reason = f"Context: {reason}" if reason and decision else reason
    if not decision and not reason:
        reason = _said([block for block in blocks if not block.role and fold(block.text) != fold(title)], asides)
    return _together(decision, reason)


def _said(found: Sequence[Block], asides: set[Block]) -> str:
    own = [block for block in found if block not in asides and block.role not in (*ONE_LINE_ROLES, *OPTION_ROLES)]
    return prose(own[1:] if own and is_status(own[0].text) else own)


def _together(decision: str, reason: str) -> str:
    if fold(reason)[:60] in fold(decision):
        return _ended(shorten(decision or reason, _WHY_BYTES))
    decision = shorten(decision, max(_WHY_BYTES * 3 // 5, _WHY_BYTES - size(reason) - 2))
    start = shorten(reason, _WHY_BYTES - size(decision) - 2)
    # A few opening words, such as "Extends ADR 12.", are not yet the reason.
    if size(start) < _WHY_BYTES // 5:
        start = shorten(reason, _WHY_BYTES)
    return f"{_ended(decision)} {_ended(start)}".strip()


def _is_copied(text: str, title: str) -> bool:
    """People start from a copy of the record that adopts ADRs, and may leave its decision in."""
    adopts = re.match(r"(?i)we will use architecture decision records\b", text)
    return bool(adopts) and not re.search(r"(?i)record|decision|\badr", title)


def prose(blocks: Sequence[Block], enough: int = _WHY_BYTES) -> str:
    """The start of a section as running text."""
    text = ""
    for at, block in enumerate(blocks[:40]):
        if len(text) > enough or (text and block.role not in ("", "decision", "why") and not block.depth):
            break
        if block.kind == "heading":
            if block.role and text:
                break
            if not block.role:
                text = f"{_ended(text)} {clean_title(block.text)}:".strip()
            continue
        labelled = block.role == "why" or (block.role == "decision" and fold(block.text).startswith("decision"))
        part = plain(block.value) if labelled else block.text
        part = re.sub(r"<?https?://\S+", "", re.sub(r"^(?:\[[ xX]\]|\d\d?\.) ", "", part)).strip()
        if is_blank(part) or _BOILERPLATE.match(part):
            continue
        listed = at and block.kind in ("item", "row") and blocks[at - 1].kind == block.kind
        text = f"{_ended(text, ';' if listed else '.')} {part}".strip()
    return one_line(text).removesuffix(":")


def shorten(text: str, limit: int) -> str:
    """Whole sentences. One that runs on, as a list does, ends with a whole clause, and failing that is left out."""
    kept = sentences(one_line(text[:3000]), limit)
    if size(kept) <= _LONGEST_SENTENCE:
        return kept
    clauses = [kept[: end.start()] for end in re.finditer(r"[;:] | [—–] ", kept)]
    closed = [each for each in clauses if each.count("(") <= each.count(")") and size(each) <= _LONGEST_SENTENCE]
    if closed:
        return _ended(closed[-1])
    return kept if size(kept) <= 2 * _LONGEST_SENTENCE else ""


def _ended(text: str, mark: str = ".") -> str:
    return text if not text or text.endswith((*".!?:;,…。", ".)", '."', '?"', "because")) else text + mark
