import pytest

from teamlore.store import state_files


def test_state_reads_back_from_a_folder_that_was_not_there(tmp_path):
    path = str(tmp_path / "new" / "state.json")
    assert state_files.load_dict(path) == {}
    state_files.save(path, {"said": "naïve"})
    assert state_files.load_dict(path) == {"said": "naïve"}
    state_files.save_disposable(path, [1, 2])
    assert state_files.load(path, tuple) == (1, 2)


@pytest.mark.parametrize("data", [b"", b'{"cut": ', b"\xff\xfe\xfd", b"null", b"7", b'[["key", 1]]'])
def test_damaged_state_reads_as_nothing(tmp_path, data):
    (path := tmp_path / "state.json").write_bytes(data)
    assert state_files.load_dict(str(path)) == {}
    assert state_files.load(str(path), lambda saved: saved["key"]) is None
