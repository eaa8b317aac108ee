import random
import subprocess
import sys

import pytest

from teamlore.text import front_matter, markdown


def code(text):
    return [(line.number, line.fence, line.opened) for line in markdown.lines(text) if line.is_code]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("---\na: b\n---\n```Bash title=x\nls\n```\nend", [(5, "bash", 4)]),
        ("- ```sh\n  ls\n  ```\nend", [(2, "sh", 1)]),
        ("> ```\n> ls\n> ```\nend", [(2, "", 1)]),
        ("<example>\n```sh\nls\n```\n</example>", [(3, "sh", 2)]),
        ("Run:\n\n      ~~~\n      ls\n      ~~~\nend", [(4, "", 3)]),
        ("````md\n```\n````\nend", [(2, "md", 1)]),
        ("<!--\n```\n-->\nend", []),
        ("```sh\r\nls\r\n```\r\nend", [(2, "sh", 1)]),
        ("```\nnever closed", [(2, "", 1)]),
        ("```not a fence```\nend", []),
    ],
)
def test_code_is_found_with_its_language_and_line(text, expected):
    assert code(text) == expected


def test_comments_are_left_out_except_in_code():
    text = "a <!-- b\nc\n--> d\n`<!--` e\n```\n<!-- f -->\n```"
    assert [line.text for line in markdown.lines(text)] == ["a ", " d", "`<!--` e", "<!-- f -->"]


@pytest.mark.parametrize("head", ["---\na: b\n---\n", "\n---\r\n# note\r\na: b\r\n...\r\n", "---\n---\n"])
def test_front_matter_ends_at_its_closing_mark(head):
    assert front_matter.of(head + "text\n---\n") == head


@pytest.mark.parametrize("text", ["---\nSome prose.\n---\n", "---\na: b\n", "text\n---\na: b\n---\n"])
def test_rules_around_prose_are_not_front_matter(text):
    assert front_matter.of(text) == ""


def test_every_line_keeps_its_number_and_text():
    parts = ["```", "~~~", "\n", "\n", "\r", "- ", "> ", "    ", "\t", "<!--", "-->", "a", "\0", "\x0c", "1. "]
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices(parts, k=25))
        assert [line[:2] for line in markdown.all_lines(text)] == list(enumerate(text.split("\n"), 1))


def test_the_parser_is_not_loaded_for_text_without_a_fence():
    script = "import sys; from teamlore.text.markdown import lines; lines('# a'); print('markdown_it' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
