import time

import pytest

from teamlore import Lore, LoreError
from teamlore.inbox import browse, drift, items
from teamlore.memory.why import code_of
from teamlore.ties import build, marks
from teamlore.ties.saved import Ties

TAX = "docs/adr/0012-round-per-line.md"


def adr(repo, file=TAX, title="Round per line", text="We round each line."):
    repo.write(file, f"# {title}\n\n## Status\n\nAccepted\n\n## Context\n\nSums differ.\n\n## Decision\n\n{text}\n")


def titles(lore, path):
    return [each.title for each in lore.why(path)]


def drifted(repo):
    return [each.message for each in Lore.check(repo.path, select=["drift"])]


def test_a_file_is_tied_by_each_way_of_citing_and_its_neighbours_more_weakly(repo, lore):
    adr(repo)
    adr(repo, "docs/adr/0001-cents.md", "Keep cents")
    repo.commit()
    record = next(each for each in lore.list() if each.title == "Round per line")
    cites = ["ADR-12", "ADR 0012", "adr_012", "ADR [0012](x)", "ADRs 0099/0012", TAX, TAX[9:], f"[{record.id}]"]
    cites += ["ADR#12", "ADRs 3 and 12", "ADRs 3, 7, and 12", "ADR\u201312", "ADR No. 12", "ADR_12_LIMIT", "adr/0012"]
    cites += [TAX[:-3], TAX[9:-3], "ADR-12-rounding.md"]
    for number, text in enumerate(cites):
        repo.write(f"é {number}/a.py", f"# See {text}.\n")
    repo.write("é 0/b.py", "# ADR-1\n")
    repo.write(
        "other/c.py", "# ADR-120, QUADR-12, 12, other/0012-round-per-line.md, ADR 3 and 12 more, adr/0012-theirs\n"
    )
    for number in range(1, len(cites)):
        assert titles(lore, f"é {number}/a.py") == ["Round per line"], cites[number]
    assert [each.because for each in lore.why("é 0/b.py")] == [
        "é 0/b.py cites ADR-1",
        "é 0/a.py, in the same folder, cites ADR-12",
    ]
    assert titles(lore, "é 1") == ["Round per line"]
    assert titles(lore, "other/c.py") == titles(lore, "é 0/absent.py") == []


def test_a_number_means_the_adr_of_its_own_part_of_the_repository(repo, lore):
    for part in ("billing", "search"):
        adr(repo, f"{part}/docs/adr/0001-first.md", f"First in {part}")
        repo.write(f"{part}/src/a.py", "# ADR-1\n")
    adr(repo, "billing/docs/adr/0002-second.md", "Second in billing")
    repo.write("search/lib/b.py", "# ADR-2\n")
    repo.write("tools/c.py", "# ADR-1\n")
    repo.write("web/d.py", "# ../search/docs/adr/0001-first.md\n")
    repo.commit()
    assert titles(lore, "billing/src/a.py") == ["First in billing"]
    assert titles(lore, "search/src/a.py") == titles(lore, "web/d.py") == ["First in search"]
    assert titles(lore, "search/lib/b.py") == titles(lore, "tools/c.py") == []


def test_an_entry_of_a_log_is_cited_by_its_number(repo, lore):
    entry = "## ADR-00{}: {}\n\n**Status:** Accepted\n\n**Decision:** We do so.\n\n"
    repo.write("DECISIONS.md", "# Decisions\n\n" + entry.format(1, "Keep cents") + entry.format(2, "Use UTC"))
    repo.write("clock.py", "# ADR-2\n")
    repo.commit()
    assert titles(lore, "clock.py") == ["Use UTC"]


def test_paths_and_symbols_that_a_record_names_tie_it(repo, lore, store):
    repo.write("src/tax/rates.py", "")
    repo.write("src/tax/sums.py", "def round_line(): ...\n")
    repo.write("src/web/view.py", "round_line()\n")
    lore.decide("Sums are whole", why="Cents.")
    assert titles(lore, "src/tax/sums.py") == []
    note = lore.note("`round_line()` rounds down, whatever tax/rates.py says", type="gotcha")
    lore.decide("Views hold no sums", why="They differ.", paths=["src/web/**"])
    assert titles(lore, "src/web/view.py") == ["Views hold no sums"]
    assert code_of(store, store.read(lambda index: index.named(note.id))) == [
        ("src/tax/rates.py", "its text names tax/rates.py"),
        ("src/tax/sums.py", "its text names round_line, which src/tax/sums.py defines"),
    ]


def test_ordinary_words_and_common_identifiers_tie_nothing(repo, lore):
    repo.write("a/a.py", "class GitHub:\n    def user_id(self): ...\n# The class TaxRate is elsewhere.\n")
    repo.write("a/b.ts", "import {\n  type TaxRate,\n}\nexport function toJson() {}\n")
    repo.write("b/c.ts", "export function toJson() {}\n")
    repo.write("c/d.ts", "\ufeffexport default class TaxRate {}\r\n")
    lore.note("On GitHub, the `user_id` of a `TaxRate` goes through `toJson`")
    assert (titles(lore, "a"), titles(lore, "b"), len(titles(lore, "c"))) == ([], [], 1)
    lore.note("`client.user_id` is slow")
    assert titles(lore, "a") == ["`client.user_id` is slow"]


def test_a_folder_has_what_its_files_have_and_a_path_is_found_from_anywhere(repo, lore):
    adr(repo)
    for file in ("src/top.py", "top.txt", "src/pay/tax/rates.py"):
        repo.write(file, "# ADR-12\n" * ("top" in file))
    lore.decide("Tax is exact", why="Cents.", paths=["src/pay/tax/*.py"])
    assert titles(lore, "src/pay") == titles(lore, "rates.py") == ["Tax is exact"]
    assert [each["file"] for each in repo.json("why", "top.txt", cwd="src/pay")] == [TAX]
    assert "There is no file or folder src/no.py" in repo.lore("why", "no.py", "--json", cwd="src").stderr


def test_a_named_folder_ties_its_files_unless_it_is_large(repo, lore):
    for number in range(60):
        repo.write(f"apps/web/part{number}/a.py", "")
    lore.note("The web app is in apps/web")
    lore.note("Taxes are in apps/web/part1/")
    assert titles(lore, "apps/web/part1/a.py") == ["Taxes are in apps/web/part1/"]


def test_only_changed_files_are_searched_again(repo, lore, monkeypatch):
    adr(repo)
    repo.write("a/a.py", "# ADR-12\n")
    repo.commit()
    assert titles(lore, "a/a.py")
    searched, read = [], marks.read
    monkeypatch.setattr(marks, "read", lambda root, files, wanted: searched.append(files) or read(root, files, wanted))
    repo.write("b/b.py", "# ADR-12\n")
    repo.commit()
    assert titles(lore, "b/b.py")
    repo.write("a/a.py", "# Nothing\n")
    assert not titles(lore, "a/a.py")
    repo.git("checkout", "a/a.py")
    assert titles(lore, "a/a.py")
    assert titles(lore, "a/a.py")
    assert searched == [{"b/b.py"}, {"a/a.py"}, {"a/a.py"}]
    repo.write(".lore/local/ties.db", "ruined")
    assert titles(lore, "a/a.py")


def test_a_line_is_tied_by_its_commit_and_a_file_by_a_finished_task(repo, lore, store):
    adr(repo)
    task = lore.task_add("Add the rates")
    repo.commit()
    repo.write("tax.py", "a = 1\n")
    repo.commit(f"Add the rates\n\nTask: {task.id}")
    repo.write("tax.py", "a = 1\nb = 2\n")
    repo.commit("Round as ADR-12 says")
    assert titles(lore, "tax.py") == []
    lore.task_done(task.id)
    assert titles(lore, "tax.py") == titles(lore, "tax.py:1") == ["Add the rates"]
    assert titles(lore, "tax.py:2") == titles(lore, "tax.py:1-3") == ["Round per line", "Add the rates"]
    for bad, cause in (("tax.py:3", "has 2 lines"), ("no.py:1", "no file"), ("../x", "outside"), ("", "Name a")):
        with pytest.raises(LoreError, match=cause):
            lore.why(bad)
    assert [path for path, _ in code_of(store, store.read(lambda index: index.named(task.id)))] == ["tax.py"]
    repo.write("src/rates.py", repo.read("tax.py"))
    (repo.path / "tax.py").unlink()
    repo.commit("Move the rates")
    assert titles(lore, "src/rates.py") == ["Add the rates"]


def test_why_needs_no_init_and_leaves_nothing(bare):
    adr(bare)
    bare.write("src/tax.py", "# ADR-12\n")
    bare.commit()
    [found] = bare.json("why", "tax.py:1", cwd="src")
    assert found["file"] == TAX
    assert found["because"].endswith(" added it; src/tax.py cites ADR-12")
    assert sorted(each.name for each in bare.path.iterdir()) == [".git", "docs", "src"]


def test_a_diff_and_the_file_filter_name_only_tied_decisions(repo, store):
    adr(repo)
    adr(repo, "docs/adr/0001-cents.md", "Keep cents")
    repo.write("tax.py", "# ADR-12\n")
    repo.commit()
    repo.write("tax.py", "# ADR-12\nrate = 2\n")
    [finding] = Lore.check(repo.path, diff="HEAD")
    assert (finding.code, finding.severity, finding.file, finding.line) == ("governed-file", "note", "tax.py", 2)
    assert "Round per line" in finding.message
    assert [each.title for each in browse.decisions(store, path="tax.py").records] == ["Round per line"]
    assert browse.decisions(store, path="absent.py").records == []


def test_a_move_is_not_drift_and_a_deletion_is(repo, lore, store):
    adr(repo, text="Rounding lives in `src/tax/sums.py`. It replaces `src/never/was.py`.")
    old = repo.write("src/tax/sums.py", "total = 1\n")
    repo.commit()
    old.rename(repo.path / "src/totals.py")
    assert drifted(repo) == []
    repo.commit()
    assert drifted(repo) == []
    assert titles(lore, "src/totals.py") == ["Round per line"]
    assert "warning" not in lore.brief().text
    repo.git("rm", "-q", "src/totals.py")
    repo.commit()
    assert drifted(repo) == ["Most of its code is gone: src/tax/sums.py."]
    for topic in (None, "round per line"):
        assert "(warning: most of its code is gone)" in lore.brief(topic).text
    store.discard_caches()
    [item] = items.everything(store)
    before = repo.read(TAX)
    assert drift.retire(store, item.record).is_muted
    assert (lore.inbox(), repo.read(TAX)) == ([], before)


def test_drift_takes_most_of_the_code_and_a_kept_rule_leaves_the_inbox(repo, lore, store):
    rule = lore.decide("Sums are exact", why="Cents.", paths=["a/**", "b/**"])
    for name in ("a/a.py", "b/b.py", "c/c.py", "d/d.py"):
        repo.write(name, f"# {rule.id} {name * 9}\n")
    repo.commit()
    assert lore.inbox() == []
    repo.git("rm", "-q", "a/a.py")
    assert lore.inbox() == []
    repo.git("rm", "-q", "b/b.py", "c/c.py")
    repo.commit()
    for codes in (["drift", "empty-scope"], ["empty-scope"]):
        assert [each.code for each in Lore.check(repo.path, select=codes)] == codes[:1]
    [waiting] = lore.inbox()
    assert waiting.attention.startswith("Most of its code is gone: a/")
    assert "teamlore reject" in repo.lore("inbox").stderr + repo.lore("inbox").stdout
    drift.keep(store, items.everything(store)[0].record)
    assert lore.inbox() == []
    assert build.current(store).drifted().keys() == {rule.id}


@pytest.mark.slow
def test_the_start_of_a_conversation_builds_the_ties(repo, store):
    adr(repo)
    repo.write("tax.py", "# ADR-12\n")
    repo.write("json.py", "raise SystemExit('the build must not import the code that it reads')\n")
    repo.commit()
    repo.hook("SessionStart", source="startup")
    give_up = time.monotonic() + 60
    while not Ties.saved(store.place).cited() and time.monotonic() < give_up:
        time.sleep(0.05)
    assert list(Ties.saved(store.place).cited().values()) == [1]


def test_with_no_store_why_gives_the_reason_and_check_finds_drift(bare):
    adr(bare, text="We round each line in `src/tax/rates.py`.")
    bare.write("src/tax/rates.py", "# ADR-12\n")
    bare.commit()
    assert "Why: We round each line" in bare.lore("why", "src/tax/rates.py").stdout
    bare.git("rm", "-rq", "src")
    bare.commit()
    assert len(drifted(bare)) == 1
