import pytest

PROGRESS = ".lore/local/progress.txt"


@pytest.mark.parametrize("method", ["tasks", "task_next", "task_status", "task_claim"])
def test_every_task_method_writes_progress_afresh(repo, lore, method):
    lore.task_add("Export invoices as CSV")
    repo.write(PROGRESS, "out of date")
    getattr(lore, method)()
    assert "Export invoices as CSV" in repo.read(PROGRESS)
