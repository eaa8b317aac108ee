"""The imports that teamlore expects a host to load are those that the real client sends."""

import pytest

from clients import claude, gemini
from clients.runner import run
from clients.team import each
from teamlore import hosts
from teamlore.hosts.instruction_files import with_imports

pytestmark = pytest.mark.clients

FORMS = [
    *("@N.md", "@./N.md", "@/N.md", "@N.md#top", "@N.md:12", "@N.mdc", "@1N.md", "@N\\ x.md", "x@N.md", '"@N.md"'),
    *("Read @N.md, then start.", "See @N.md.", "(see @N.md)", "See (@N.md)", "@N.md's", "**@N.md**", "_@N.md_"),
    *("[@N.md](x)", "- @N.md", "> @N.md", "`@N.md`", "```\n@N.md\n```", "~~~\n@N.md\n~~~", "    @N.md"),
    *("- item\n\n    @N.md", "<!-- @N.md -->", "a <!-- @N.md --> b", "<rules>\n@N.md\n</rules>", "<b>@N.md</b>"),
]


@each(claude, gemini)
def test_a_client_loads_the_imports_that_its_reader_finds(bare, client):
    host = hosts.host(client.NAME)
    marks = {}
    for number, form in enumerate(FORMS):
        for name in (f"f{number}.md", f"f{number}.mdc", f"1f{number}.md", f"f{number} x.md"):
            marks[name] = f"Mark of {number}, {form.encode().hex()}."
            bare.write(name, marks[name])
    for depth in range(1, 8):
        marks[f"deep{depth}.md"] = f"Mark of depth {depth}."
        bare.write(f"deep{depth}.md", f"Mark of depth {depth}.\n\n@deep{depth + 1}.md")
    written = [form.replace("N", f"f{number}") for number, form in enumerate(FORMS)]
    first = bare.write(host.INSTRUCTION_FILES[0], "\n\nNext\n\n".join([*written, "@deep1.md"]))
    client.trust(bare)
    request = run(client, bare, "Hello").requests[0]
    loaded = with_imports([str(first)], host)
    expected = {mark for name, mark in marks.items() if str(bare.path.resolve() / name) in loaded}
    assert len(expected) > 10 and {mark for mark in marks.values() if mark in request} == expected
