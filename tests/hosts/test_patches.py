import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.hosts.events import Edit
from teamlore.hosts.patches import read_patch

PATCH = """\
*** Begin Patch
*** Add File: docs/my notes.md
+# Notes
+
*** Update File: src/app.py
@@ def main():
 import moment
-total = 1
+total = 2
@@
+++count
*** End of File
*** Update File: old.py
*** Move to: src/new.py
@@
-a
+b
*** Delete File: C:\\shop\\gone.py
*** End Patch
+not part of it
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_hunk_is_one_edit_with_its_context(newline):
    assert read_patch(PATCH.replace("\n", newline)) == (
        Edit("docs/my notes.md", "# Notes\n\n"),
        Edit("src/app.py", "import moment\ntotal = 2\n", "import moment\ntotal = 1\n"),
        Edit("src/app.py", "++count\n", ""),
        Edit("old.py"),
        Edit("src/new.py", "b\n", "a\n", source="old.py"),
        Edit("C:\\shop\\gone.py"),
    )


def test_a_heading_inside_a_file_is_text():
    patch = "*** Update File: a.md\n *** Add File: b\n+*** Delete File: c"
    assert read_patch(patch) == (Edit("a.md", "*** Add File: b\n*** Delete File: c\n", "*** Add File: b\n"),)


@pytest.mark.parametrize("text", ["", "+stray", "*** Begin Patch\n*** Add File:\n+x\n*** End Patch"])
def test_text_that_names_no_file_edits_none(text):
    assert read_patch(text) == ()


@given(st.lists(st.text().filter(lambda line: "\n" not in line and not line.endswith("\r"))))
def test_any_added_lines_are_read_back(lines):
    patch = "".join(["*** Begin Patch\n*** Add File: a\n", *(f"+{line}\n" for line in lines), "*** End Patch"])
    assert read_patch(patch) == (Edit("a", "".join(f"{line}\n" for line in lines)),)
