"""Real instruction files, with their stale references labelled."""

import runpy

from support import PROJECT, SHARED, needs_shared, posix_only


@needs_shared
@posix_only
def test_most_stale_references_are_found_and_few_findings_are_false():
    benchmark = runpy.run_path(str(PROJECT / "benchmarks/stale.py"))
    scores = benchmark["scores_in"](SHARED / "stale")
    for group in ("all", "without the largest"):
        found, stale, true, findings = benchmark["rates"](scores[name] for name in benchmark["groups"](scores)[group])
        assert found / stale >= (0.9 if group == "all" else 0.85), group
        assert true / findings >= 0.9, group
