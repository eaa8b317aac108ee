"""A file in a code page is named and left alone. Its letters are never guessed."""

import codecs
import random

import pytest

from teamlore.errors import Unreadable
from teamlore.text.plain import decode

POLISH = "Biuro w Łodzi\n".encode("cp1250")
MARKS = {b"": "utf-8", codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@pytest.mark.parametrize("mark", MARKS)
def test_text_reads_as_written_and_saves_as_it_was(mark):
    dice = random.Random(1)
    for _ in range(200):
        text = "".join(dice.choices("aŁé漢🙂 \r\n", k=dice.randrange(12)))
        data = mark + text.encode(MARKS[mark])
        assert decode(data).raw == text
        assert decode(data).encode(text) == data


@pytest.mark.parametrize("encoding", ["cp1250", "cp1252", "utf-16-le", "utf-32"])
def test_any_other_encoding_is_refused_with_what_to_do(encoding):
    with pytest.raises(Unreadable, match="save it as UTF-8"):
        decode("Café\n".encode(encoding))


@pytest.mark.parametrize("file", [".lore/notes/office.md", "AGENTS.md", "docs/adr/0001-office.md"])
def test_the_file_is_named_is_never_rewritten_and_stops_nothing_else(repo, lore, file):
    path = repo.write(file, b"# Office\n" + POLISH)
    lore.note("The office opens at nine")
    found = repo.lore("search", "office")
    assert "opens at nine" in found.stdout and "Biuro" not in found.stdout
    assert f"{file}:2" in found.stderr and "save it as UTF-8" in found.stderr
    repo.lore("init")
    lore.tidy()
    assert path.read_bytes() == b"# Office\n" + POLISH


def test_a_folder_is_imported_but_for_the_file_that_cannot_be_read(repo):
    repo.write("memory/2026-01-05.md", b"- " + POLISH)
    repo.write("memory/2026-01-06.md", "- The office opens at nine\n")
    done = repo.lore("import", "memory")
    assert "2026-01-05.md" in done.stderr and "opens at nine" in done.stdout
    assert "save it as UTF-8" in repo.lore("import", "memory/2026-01-05.md", code=1).stderr


def test_uninstall_names_a_wired_file_that_it_cannot_read(bare):
    bare.lore("init")
    path = bare.write("AGENTS.md", bare.read("AGENTS.md").encode() + POLISH)
    (change,) = (each for each in bare.json("uninstall")["changes"] if each["file"] == "AGENTS.md")
    assert change["action"] == "skipped" and "save it as UTF-8" in change["detail"]
    assert path.read_bytes().endswith(POLISH)


def test_a_ban_holds_in_source_that_is_in_a_code_page(repo, lore):
    lore.decide("Use httpx", "It is async", forbid=["requests"])
    repo.commit()
    repo.write("office.py", b"import requests  # " + POLISH)
    assert "office.py:1" in repo.lore("check", "--diff", "HEAD", code=1).stdout
