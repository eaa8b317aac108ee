import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.text.failures import failing_part


@pytest.mark.parametrize(
    "noise", ["✓ reports an error", "test_error ... ok", "a.py::test_a PASSED [ 10%]", "Compiling"]
)
def test_a_failure_is_kept_from_among_many_other_lines(noise):
    others = f"{noise}\n" * 500
    kept = failing_part(f"{others}not ok 7 leap day\n  28 != 29\n{others}1 failed", 600)
    assert "not ok 7 leap day\n  28 != 29" in kept and kept.endswith("1 failed")
    assert (noise in kept) == (noise == "Compiling")


@given(st.lists(st.sampled_from(("ok\n", "error: no\n", "x" * 90, "\n", "é"))).map("".join), st.integers(20, 200))
def test_it_fits_its_room_and_keeps_the_end(output, room):
    kept = failing_part(f"{output}\nEnd", room)
    assert len(kept) <= room and kept.endswith("End")
